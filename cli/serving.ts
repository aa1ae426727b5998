import { once } from 'node:events'
import type { Command } from 'commander'
import type { Ledger, LedgerOptions } from '../api/ledger.ts'
import { messageOf, UserError } from '../config/errors.ts'
import { openOrFindHolder } from './connect.ts'
import { announce } from './holder.ts'
import { parsePort } from './options.ts'
import { note } from './output/terminal.ts'

export interface AddressOptions {
  host: string
  port: number
  /** Without it there is no gRPC. A port that nobody asked for need not be free. */
  grpc?: { port: number; asked: boolean }
}

export function withAddress(target: Command): Command {
  return target
    .option('--port <port>', 'the port for OTLP over HTTP, the API and the UI', parsePort, 4318)
    .option('--host <host>', 'the address to listen on; any but loopback needs a key', '127.0.0.1')
}

export async function openToServe(options: LedgerOptions): Promise<Ledger> {
  const opened = await openOrFindHolder(options)
  if ('url' in opened) throw new UserError(`This data directory is already served at ${opened.url}.`)
  return opened
}

/** Serves until SIGINT or SIGTERM, then answers the requests under way. The caller closes the ledger. */
export async function serveUntilStopped(
  ledger: Ledger,
  { location }: LedgerOptions,
  { host, port, grpc }: AddressOptions,
  onListening: (url: string, grpcUrl: string | undefined) => void,
): Promise<void> {
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  const { listen, SHUTDOWN_GRACE_MS } = await import('../api/server.ts')
  const server = await listen(ledger, host, port)
  const closers = [server.close]
  try {
    let grpcUrl: string | undefined
    if (grpc) {
      const { listenGrpc } = await import('../api/grpc.ts')
      try {
        const listening = await listenGrpc(ledger, server.host, grpc.port)
        closers.push(() => listening.close(SHUTDOWN_GRACE_MS))
        grpcUrl = server.url.replace(/\d+$/, String(listening.port))
      } catch (error) {
        if (grpc.asked) throw error
        note(`${messageOf(error)} Carrying on without gRPC.`)
      }
    }
    const holder = { url: server.url, instance: ledger.instance, key: server.localKey }
    if ('dataDirectory' in location) closers.push(await announce(location.dataDirectory, holder))
    onListening(server.url, grpcUrl)
    await stopped
  } finally {
    await Promise.all(closers.map((close) => close()))
  }
}
