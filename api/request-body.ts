import type { IncomingMessage } from 'node:http'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import type { Context } from 'hono'
import pLimit from 'p-limit'
import { messageOf, UserError } from '../config/errors.ts'
import { MAX_REQUEST_BYTES, MIB } from '../ingest/formats/limits.ts'
import { Share } from './body-budget.ts'

const gunzipAsync = promisify(gunzip)

/** Calls `use` with the request's whole body, decompressed, within the limits on size, memory and time. */
export async function withBody<Result>(c: Context, use: (body: Buffer) => Promise<Result>): Promise<Result> {
  const encoding = c.req.header('content-encoding')?.trim().toLowerCase() || 'identity'
  if (encoding !== 'gzip' && encoding !== 'identity') {
    throw new UserError(`The content encoding "${encoding}" is not supported. Use gzip or none.`, 'unsupported')
  }
  if (Number(c.req.header('content-length')) > MAX_REQUEST_BYTES) throw tooLarge()

  const share = new Share()
  try {
    let body = await readWhole(chunksOf(c), share)
    // An empty request is valid, and zlib refuses no bytes at all.
    if (encoding === 'gzip' && body.length > 0) {
      body = await decompress(body)
      share.hold(body.length)
    }
    return await use(body)
  } finally {
    share.release()
  }
}

/** Node's own stream where there is one: wrapping it as a web stream costs more than decoding does. */
export function chunksOf(c: Context): AsyncIterable<Uint8Array> {
  const incoming: IncomingMessage | undefined = c.env?.incoming
  return incoming?.iterator({ destroyOnReturn: false }) ?? c.req.raw.body ?? new Blob([]).stream()
}

async function readWhole(source: AsyncIterable<Uint8Array>, share: Share): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let wanted = true
  const read = async (): Promise<void> => {
    let bytes = 0
    for await (const chunk of source) {
      if (!wanted) return
      bytes += chunk.length
      if (bytes > MAX_REQUEST_BYTES) throw tooLarge()
      share.hold(bytes)
      chunks.push(chunk)
    }
  }
  try {
    await share.arrival(read())
    return Buffer.concat(chunks)
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`The body was cut off: ${messageOf(error)}.`)
  } finally {
    // A stalled read outlives this call.
    wanted = false
    chunks.length = 0
  }
}

/** Usual batches end in the first lane, so they never queue behind bombs that each inflate to the limit. */
const LANES = [
  { maxOutputLength: 4 * MIB, inTurn: pLimit(4) },
  { maxOutputLength: MAX_REQUEST_BYTES, inTurn: pLimit(1) },
]

async function decompress(body: Buffer): Promise<Buffer> {
  for (const { maxOutputLength, inTurn } of LANES) {
    try {
      return await inTurn(() => gunzipAsync(body, { maxOutputLength, chunkSize: 256 * 1024 }))
    } catch (error) {
      if (!(error instanceof RangeError)) throw new UserError(`The body is not valid gzip: ${messageOf(error)}.`)
    }
    // The last four bytes state the size. They can understate it, so they only ever save work.
    if (body.readUInt32LE(body.length - 4) > MAX_REQUEST_BYTES) break
  }
  throw tooLarge()
}

function tooLarge(): UserError {
  const limit = `${MAX_REQUEST_BYTES / MIB} MiB`
  return new UserError(`The request is over the limit of ${limit}, uncompressed. Send smaller batches.`, 'too_large')
}
