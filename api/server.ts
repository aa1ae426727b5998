import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { createAdaptorServer } from '@hono/node-server'
import { startMonitor } from '../alerts/monitor.ts'
import { messageOf, UserError } from '../config/errors.ts'
import { Keyring } from './access/keyring.ts'
import { createApp } from './app.ts'
import type { Ledger } from './ledger.ts'

export interface Listening {
  url: string
  /** An admin's key that lasts as long as this process. */
  localKey: string
  /** Stops taking requests, and resolves when those under way are answered. */
  close(): Promise<void>
}

/** Serves OTLP, the API and the UI on one port. */
export async function listen(ledger: Ledger, host: string, port: number): Promise<Listening> {
  // An import streams for as long as its file lasts.
  const server = createAdaptorServer({
    fetch: createApp(ledger, 'network').fetch,
    serverOptions: { requestTimeout: 0 },
  }) as Server
  try {
    await once(server.listen(port, host), 'listening')
  } catch (error) {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
    const cause = taken
      ? 'another program is using that port. Stop it, or choose another with --port.'
      : messageOf(error)
    throw new UserError(`Cannot listen on ${host}:${port}: ${cause}`)
  }
  const address = server.address() as AddressInfo
  const url = `http://${address.family === 'IPv6' ? `[${address.address}]` : address.address}:${address.port}`
  const { warehouse, pipeline } = ledger
  const stopMonitor = startMonitor({
    warehouse,
    url,
    settings: () => pipeline.rulebook.current.settings,
    isActive: () => pipeline.worker?.active ?? false,
  })
  return {
    url,
    localKey: Keyring.of(warehouse).localKey,
    async close(): Promise<void> {
      await Promise.all([once(server.close(), 'close'), stopMonitor()])
    },
  }
}
