import { promisify } from 'node:util'
import grpc, { type ServerReadableStream, type sendUnaryData } from '@grpc/grpc-js'
import pLimit from 'p-limit'
import { messageOf, UserError } from '../config/errors.ts'
import { log } from '../config/log.ts'
import { MAX_REQUEST_BYTES } from '../ingest/formats/limits.ts'
import { ANONYMOUS, authorize } from './access/caller.ts'
import { Keyring } from './access/keyring.ts'
import { tokenIn } from './access/tokens.ts'
import { recordRequest } from './activity.ts'
import { Share, tooSlow } from './body-budget.ts'
import { failureOf } from './failures.ts'
import type { Ledger } from './ledger.ts'
import { acknowledge } from './routes/otlp.ts'

type Call = ServerReadableStream<Buffer, Uint8Array>

interface GrpcListening {
  port: number
  /** Answers the calls under way, for at most `graceMs`. */
  close(graceMs: number): Promise<void>
}

const PATH = '/opentelemetry.proto.collector.trace.v1.TraceService/Export'
/** The deadline of OpenTelemetry's SDKs. */
const ARRIVAL_MS = 10_000

/** Exporters retry only the last: RESOURCE_EXHAUSTED without RetryInfo is final. */
const CODES: Record<number, grpc.status> = {
  401: grpc.status.UNAUTHENTICATED,
  403: grpc.status.PERMISSION_DENIED,
  413: grpc.status.RESOURCE_EXHAUSTED,
  503: grpc.status.UNAVAILABLE,
}

/** grpc-js gathers a message out of the body budget's sight, so only this many are read at once. */
const reading = pLimit(16)

// It would write plain text between our JSON lines.
grpc.setLogger({ error: (...words: unknown[]) => log.debug(words.join(' ')) })

/** OTLP/gRPC, on raw bytes so that it shares HTTP's decoder. `host` is an IP address, in brackets for IPv6. */
export async function listenGrpc(ledger: Ledger, host: string, port: number): Promise<GrpcListening> {
  const server = new grpc.Server({ 'grpc.max_receive_message_length': MAX_REQUEST_BYTES })
  // On the wire a unary call is a stream of one. As a stream, its key is checked before its message is read.
  server.register(
    PATH,
    (call: Call, answer: sendUnaryData<Uint8Array>) => receive(ledger, call, answer),
    (response: Uint8Array) => Buffer.from(response),
    (request: Buffer) => request,
    'clientStream',
  )
  const bind = promisify(server.bindAsync.bind(server))
  try {
    return {
      port: await bind(`${host}:${port}`, grpc.ServerCredentials.createInsecure()),
      async close(graceMs: number): Promise<void> {
        await new Promise((resolve) => {
          const timer = setTimeout(resolve, graceMs)
          server.tryShutdown(() => resolve(clearTimeout(timer)))
        })
        server.forceShutdown()
      },
    }
  } catch (error) {
    server.forceShutdown()
    const cause = messageOf(error).includes('EADDRINUSE') ? 'another program is using that port' : messageOf(error)
    throw new UserError(`Cannot listen for OTLP/gRPC on ${host}:${port}: ${cause}. Choose another with --grpc-port.`)
  }
}

async function receive(ledger: Ledger, call: Call, answer: sendUnaryData<Uint8Array>): Promise<void> {
  let caller = ANONYMOUS
  const record = (code: grpc.status, error?: unknown): void =>
    recordRequest({ transport: 'grpc', status: grpc.status[code], request: 'Export', caller: caller.name, error })
  const share = new Share()
  try {
    caller = await Keyring.of(ledger.warehouse).identify(tokenIn(call.metadata.get('authorization')[0]?.toString()))
    authorize(caller, 'ingest')
    const body = await reading(() => messageIn(call))
    share.hold(body.length)
    answer(null, await acknowledge(await ledger.pipeline.receiver.acceptRequest(body, 'protobuf'), 'protobuf', 'grpc'))
    record(grpc.status.OK)
  } catch (error) {
    const { status, message } = failureOf(error, caller)
    const code = CODES[status] ?? grpc.status.INVALID_ARGUMENT
    answer({ code, details: message.toWellFormed() })
    record(call.cancelled ? grpc.status.CANCELLED : code, error)
  } finally {
    share.release()
  }
}

function messageIn(call: Call): Promise<Buffer> {
  let timer: NodeJS.Timeout | undefined
  return new Promise<Buffer>((resolve, reject) => {
    // grpc-js itself ends a call whose message is too large or not valid gzip.
    const ended = (): void => reject(new UserError('The call ended without a message.'))
    if (call.destroyed) ended()
    timer = setTimeout(() => reject(tooSlow()), ARRIVAL_MS)
    call.once('close', ended).once('data', (message: Buffer) => {
      call.pause()
      resolve(message)
    })
  }).finally(() => clearTimeout(timer))
}
