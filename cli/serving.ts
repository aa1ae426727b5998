import { once } from 'node:events'
import type { Command } from 'commander'
import type { Ledger, LedgerOptions } from '../api/ledger.ts'
import { UserError } from '../config/errors.ts'
import { openOrFindHolder } from './connect.ts'
import { announce } from './holder.ts'
import { parsePort } from './options.ts'

export interface AddressOptions {
  host: string
  port: number
}

export function withAddress(target: Command): Command {
  return target
    .option('--port <port>', 'the port for OTLP over HTTP, the API and the UI', parsePort, 4318)
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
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
  { host, port }: AddressOptions,
  onListening: (url: string) => void,
): Promise<void> {
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  const { listen } = await import('../api/server.ts')
  const server = await listen(ledger, host, port)
  const holder = { url: server.url, instance: ledger.instance, key: server.localKey }
  const withdraw = 'dataDirectory' in location ? await announce(location.dataDirectory, holder) : undefined
  onListening(server.url)
  await stopped
  await withdraw?.()
  await server.close()
}
