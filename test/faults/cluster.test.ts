import { writeFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { deliver, run, scratchPath, serve } from '../operations/processes.ts'
import { MONTH, traffic, until } from '../operations/traffic.ts'
import { urlOf } from '../support/clickhouse.ts'
import { CLUSTER, startCluster } from '../support/clickhouse-cluster.ts'

const DAYS = 'from=2026-09-13&to=2026-09-16'
const QUESTIONS = [
  `/cost?${DAYS}&by=user,hour&where=business_type=refund`,
  `/cost?${DAYS}&by=tenant&limit=3`,
  `/explain?${DAYS}`,
  `/runs?${DAYS}`,
  `/waste?${DAYS}`,
  `/alerts?${DAYS}`,
  `/quality?${DAYS}`,
  `/export?period=${MONTH}&format=json`,
]

let cluster: Awaited<ReturnType<typeof startCluster>>
beforeAll(async () => {
  cluster = await startCluster()
})
afterAll(() => cluster.remove())

test('two shards give the same totals from either node, and their backup fits an embedded warehouse', async () => {
  const { bodies, expectIn } = traffic(6_000)
  const [config, file, data] = ['cluster.yaml', 'cluster.tar', 'restored'].map(scratchPath)
  writeFileSync(config, `cluster: ${CLUSTER}`)
  const servers = await Promise.all(
    cluster.origins.map((origin) => serve('--clickhouse', urlOf(origin, 'sharded'), '--config', config)),
  )
  let turn = 0
  await deliver([...bodies, bodies[0]], (body) => servers[turn++ % 2].send(body))
  for (const server of servers) expectIn(await server.settledReport())
  await until(async () => (await servers[0].get('/status')).stale_days === 0)
  for (const server of servers) expectIn(await server.settledReport())

  for (const table of ['span_log', 'step_rows']) {
    const traces = (node: number, name: string) =>
      cluster.nodes[node].sql(`SELECT uniqExact(trace_id) FROM sharded.${name}`).then(Number)
    const [first, second] = [await traces(0, `${table}_local`), await traces(1, `${table}_local`)]
    expect(Math.min(first, second)).toBeGreaterThan(0)
    expect(first + second).toBe(await traces(1, table))
  }
  const { total } = await servers[0].settledReport()
  for (const node of cluster.nodes)
    expect(await node.sql('SELECT sum(cost_usd) FROM sharded.cost_by_tenant')).toBe(total.cost_usd)

  const closed = await run(['close', MONTH, '--url', servers[1].url])
  expect(closed.code, closed.stderr).toBe(0)
  const backedUp = await run(['backup', file, '--url', servers[1].url])
  expect(backedUp.code, backedUp.stderr).toBe(0)
  expect(await run(['restore', file, '--data', data])).toMatchObject({ code: 0 })
  const embedded = await serve('--data', data)
  expectIn(await embedded.settledReport())
  await until(async () => (await embedded.get('/status')).stale_days === 0)
  for (const path of QUESTIONS) {
    expect.soft(await servers[1].get(path).catch(String), path).toEqual(await embedded.get(path))
  }
})
