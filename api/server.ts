import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import type { Server, ServerResponse } from 'node:http'
import { type AddressInfo, isIPv6 } from 'node:net'
import { createAdaptorServer } from '@hono/node-server'
import { startMonitor } from '../alerts/monitor.ts'
import { messageOf, UserError } from '../config/errors.ts'
import { Keyring } from './access/keyring.ts'
import { isLoopback } from './access/origin.ts'
import { createApp } from './app.ts'
import type { Ledger } from './ledger.ts'

interface Listening {
  /** Where this machine reaches it. */
  url: string
  /** The IP address that it is bound to, in brackets for IPv6. */
  host: string
  /** An admin's key that lasts as long as this process. */
  localKey: string
  /** Stops taking requests, and resolves when those under way are answered or have had their time. */
  close(): Promise<void>
}

/** Leaves time to close the warehouse within the ten seconds that Docker allows. */
export const SHUTDOWN_GRACE_MS = 5_000

const SERVER_OPTIONS = {
  // An import streams for as long as its file lasts.
  requestTimeout: 0,
  headersTimeout: 30_000,
  // Longer than a load balancer's usual minute, or it would reuse a connection as we close it.
  keepAliveTimeout: 75_000,
}

/** Serves OTLP, the API and the UI on one port. */
export async function listen(ledger: Ledger, host: string, port: number): Promise<Listening> {
  const { warehouse, pipeline } = ledger
  const keyring = Keyring.of(warehouse)
  const cannotListen = (error: unknown): never => {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
    const cause = taken
      ? 'another program is using that port. Stop it, or choose another with --port.'
      : messageOf(error)
    throw new UserError(`Cannot listen on ${host}:${port}: ${cause}`)
  }
  // To Node, no host means every address.
  const { address } = await lookup(host.replace(/^\[(.*)\]$/, '$1') || '0.0.0.0').catch(cannotListen)
  await keyring.list()
  if (!isLoopback(address) && !keyring.locked) {
    throw new UserError(
      `Listening on ${address} would open the warehouse to the network, so it needs a key first. ` +
        'Make one with: spanledger keys create --role admin',
    )
  }

  const { fetch } = createApp(ledger, 'network')
  const server = createAdaptorServer({ fetch, serverOptions: SERVER_OPTIONS }) as Server
  const drain = drainer(server)
  await once(server.listen(port, address), 'listening').catch(cannotListen)
  const bound = isIPv6(address) ? `[${address}]` : address
  const url = `http://${['0.0.0.0', '[::]'].includes(bound) ? '127.0.0.1' : bound}:${(server.address() as AddressInfo).port}`
  const stopMonitor = startMonitor({
    warehouse,
    url,
    settings: () => pipeline.rulebook.current.settings,
    isActive: () => pipeline.worker?.active ?? false,
    isBusy: () => pipeline.worker?.busy ?? false,
  })
  return {
    url,
    host: bound,
    localKey: keyring.localKey,
    async close(): Promise<void> {
      await Promise.all([drain(), stopMonitor()])
    },
  }
}

/** Node's own `close` waits for every connection that has begun a request, however long it stalls. */
function drainer(server: Server): () => Promise<void> {
  const underWay = new Set<ServerResponse>()
  const cutIfDone = (): void => {
    if (!server.listening && underWay.size === 0) server.closeAllConnections()
  }
  server.prependListener('request', (_, response) => {
    response.shouldKeepAlive &&= server.listening
    underWay.add(response)
    response.once('close', () => {
      underWay.delete(response)
      cutIfDone()
    })
  })
  return async () => {
    const closed = once(server.close(), 'close')
    const deadline = setTimeout(() => server.closeAllConnections(), SHUTDOWN_GRACE_MS)
    for (const response of underWay) response.shouldKeepAlive = false
    cutIfDone()
    await closed
    clearTimeout(deadline)
  }
}
