import { randomUUID } from 'node:crypto'
import { afterAll } from 'vitest'
import { createApp } from '../../api/app.ts'
import { openLedger } from '../../api/ledger.ts'
import { encodeProtobuf, type SpanSpec } from '../../demo/otlp.ts'
import { type HeldDirectory, holdDirectory } from '../../schema/engine/data-directory.ts'
import { openWarehouse, type WarehouseLocation } from '../../schema/warehouse.ts'
import { dataDirectory } from './data-directory.ts'

const open = new Set<{ close(): Promise<void> }>()
// Or the engine would stop with its last warehouse, and load every table again for the next.
let running: Promise<HeldDirectory> | undefined

afterAll(async () => {
  const held = await running
  try {
    for (const ledger of open) await ledger.close()
  } finally {
    held?.release()
  }
})

function newLocation(): WarehouseLocation {
  const database = `test_${randomUUID().replaceAll('-', '')}`
  if (!process.env.CLICKHOUSE_URL) return { dataDirectory, database }
  return { clickhouseUrl: new URL(`/${database}`, process.env.CLICKHOUSE_URL).href }
}

function isOnSharedServer(location: WarehouseLocation): boolean {
  const shared = process.env.CLICKHOUSE_URL
  return 'clickhouseUrl' in location && !!shared && new URL(location.clickhouseUrl).host === new URL(shared).host
}

type Query = Record<string, string | number | string[]>

/** An empty warehouse on real ClickHouse with its worker running, asked through the API in process. */
export async function testLedger(settings?: string, location = newLocation()) {
  if ('dataDirectory' in location) running ??= holdDirectory(dataDirectory)
  await running
  const cluster = process.env.CLICKHOUSE_CLUSTER
  // Once its tables are on a cluster, a warehouse needs no setting to stay there.
  if (cluster && isOnSharedServer(location)) await (await openWarehouse(location, cluster)).engine.close()
  const ledger = await openLedger({
    location,
    settings: settings === undefined ? undefined : { text: settings, fileName: 'test.yaml' },
  })
  const app = createApp(ledger)

  const request = async (path: string, query: Query = {}, init?: RequestInit) => {
    const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((item) => [name, String(item)]))
    return app.request(`/api/v1${path}?${new URLSearchParams(pairs)}`, init)
  }
  const answer = async (path: string, query?: Query, init?: RequestInit) => {
    const response = await request(path, query, init)
    const text = await response.text()
    if (!response.ok) throw new Error(`${response.status} ${text}`)
    return JSON.parse(text)
  }

  const handle = {
    ledger,
    app,
    location,
    request,
    get: (path: string, query?: Query) => answer(path, query),
    post: (path: string, body?: unknown, query?: Query) =>
      answer(path, query, {
        method: 'POST',
        body: JSON.stringify(body ?? {}),
        headers: { 'content-type': 'application/json' },
      }),
    /** Loads a file's bytes, and waits until reports show them. */
    load: (body: Uint8Array | string, wait = true) =>
      answer('/import', { wait: String(wait) }, { method: 'POST', body }),
    send: (spans: SpanSpec[]) => handle.load(encodeProtobuf(spans)),
    report: (query: Query = {}) => answer('/cost', 'from' in query ? query : { period: 'all', ...query }),
    async configure(text: string) {
      await ledger.pipeline.applySettings(text, 'test.yaml')
      await ledger.pipeline.settled()
    },
    /** Closes with every day rolled up, and opens the same warehouse again. */
    async reopen() {
      open.delete(handle)
      await ledger.close(true)
      return testLedger(undefined, location)
    },
    /** Opens it again without its spans, which is much quicker than a new warehouse. */
    async emptied() {
      open.delete(handle)
      await ledger.pipeline.stop(false)
      const { engine } = ledger.warehouse
      for (const table of ['span_log', 'trace_index', 'step_rows', 'day_pointers']) {
        await engine.command(`TRUNCATE TABLE ${table}`)
      }
      await engine.close()
      return testLedger(undefined, location)
    },
    /** Drops the warehouse: each one that is left makes the embedded engine slower to connect to. */
    async close() {
      if (!open.delete(handle)) return
      const { engine } = ledger.warehouse
      await ledger.pipeline.stop(false)
      const [{ name }] = await engine.query('SELECT currentDatabase() AS name')
      await engine.command(
        `DROP DATABASE IF EXISTS ${name}${engine.cluster ? ` ON CLUSTER '${engine.cluster}'` : ''} SYNC`,
      )
      await engine.close()
    },
  }
  open.add(handle)
  return handle
}

export type TestLedger = Awaited<ReturnType<typeof testLedger>>
