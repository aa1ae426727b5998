import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import pLimit from 'p-limit'
import { type ClickHouseServer, startClickHouse } from './clickhouse.ts'
import { freePort } from './ports.ts'

export const CLUSTER = 'two_shards'

const ON_CLUSTER = ` ON CLUSTER '${CLUSTER}'`
const REPLICATED_ENGINE = /Replicated(\w*MergeTree)\('[^']+', '\{replica\}'(?:, )?/

/** Two real shards of one node each. */
export async function startCluster() {
  const ports = [await freePort(), await freePort()]
  const shards = ports.map((port) => `<shard><replica><host>127.0.0.1</host><port>${port}</port></replica></shard>`)
  const nodes = await Promise.all(
    ports.map((tcpPort) =>
      startClickHouse({
        tcpPort,
        config: `<remote_servers><${CLUSTER}>${shards.join('')}</${CLUSTER}></remote_servers>`,
      }),
    ),
  )
  const doors = await Promise.all(nodes.map((node) => startDdlRelay(node, nodes)))
  return {
    nodes,
    /** Where to reach each node. */
    origins: doors.map((door) => `http://127.0.0.1:${(door.address() as AddressInfo).port}`),
    async remove(): Promise<void> {
      for (const door of doors) door.close().closeAllConnections()
      await Promise.all(nodes.map((server) => server.remove()))
    },
  }
}

const ddlQueue = pLimit(1)

/**
 * The library has no queue for distributed DDL, and its replicated tables stay read-only. This passes everything on
 * to one node, but has that node parse an ON CLUSTER statement and then runs it on each node, outside the sender's
 * database as the queue would, and with an engine that does not replicate.
 */
async function startDdlRelay(node: ClickHouseServer, nodes: ClickHouseServer[]) {
  const relay = createServer(async (incoming, outgoing) => {
    const body = await buffer(incoming).catch(() => null)
    if (body === null) return
    if (!body.subarray(0, 200).includes(ON_CLUSTER)) {
      request(node.origin + incoming.url, { method: incoming.method, headers: incoming.headers }, (answer) => {
        answer.on('error', () => outgoing.destroy()).pipe(outgoing.writeHead(answer.statusCode ?? 500, answer.headers))
      })
        .on('error', () => outgoing.destroy())
        .end(body)
      return
    }
    const parameters = new URL(incoming.url ?? '', node.origin).searchParams
    const database = parameters.get('database')
    for (const name of ['database', 'query_id']) parameters.delete(name)
    // The node that takes the statement qualifies its tables first.
    const statement = body
      .toString()
      .replace(ON_CLUSTER, '')
      .replace(REPLICATED_ENGINE, '$1(')
      .replace(/\b(FROM|JOIN) (?!\w+[.(])(\w+)/g, `$1 ${database}.$2`)
    try {
      await node.sql(`EXPLAIN AST ${body}`)
      await ddlQueue(async () => {
        for (const { origin } of nodes) {
          const answer = await fetch(`${origin}/?${parameters}`, { method: 'POST', body: statement })
          const text = await answer.text()
          if (!answer.ok) throw new Error(text)
        }
      })
      outgoing.end()
    } catch (error) {
      outgoing.writeHead(500).end((error as Error).message)
    }
  })
  relay.keepAliveTimeout = 30_000
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  return relay
}
