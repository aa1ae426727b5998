// The ingest baseline: decode every span whole and insert it into one table, without attributing or pricing it.
// Usage: tsx bench/baselines/ingest.ts DATA_DIR. It prints its URL; GET /count gives the number of spans stored.
import { type ClickHouseClientConfigOptions, createClient } from '@clickhouse/client'
import { serve } from '@hono/node-server'
import { createChdbConnection } from 'chdb/connection'
import { Hono } from 'hono'
import {
  type AnyValue,
  type DecodedRequest,
  ExportTraceServiceRequest,
  type KeyValue,
  type Long,
} from './otlp-schema.ts'

const REQUESTS_PER_INSERT = 20
const IDLE_MS = 20

const TABLE = `
  CREATE TABLE IF NOT EXISTS spans (
    trace_id String,
    span_id String,
    parent_span_id String,
    name LowCardinality(String),
    kind UInt8,
    scope LowCardinality(String),
    start_ms UInt64,
    end_ms UInt64,
    status UInt8,
    resource Map(LowCardinality(String), String),
    attributes Map(LowCardinality(String), String),
    event_names Array(LowCardinality(String)),
    event_attributes Array(Map(LowCardinality(String), String))
  ) ENGINE = MergeTree ORDER BY start_ms`

function textOf(value: AnyValue): string {
  if (value.arrayValue) return value.arrayValue.values.map(textOf).join(',')
  return value.stringValue ?? String(value.intValue?.toNumber() ?? value.doubleValue ?? value.boolValue ?? '')
}

function mapOf(attributes: KeyValue[] = []): Record<string, string> {
  const map: Record<string, string> = {}
  for (const { key, value } of attributes) map[key] = textOf(value)
  return map
}

const milliseconds = (nanoseconds: Long): number => Math.round(nanoseconds.toNumber() / 1e6)

function rowsOf(body: Buffer): object[] {
  const rows: object[] = []
  const request = ExportTraceServiceRequest.decode(body) as unknown as DecodedRequest
  for (const { resource: sentResource, scopeSpans } of request.resourceSpans) {
    const resource = mapOf(sentResource?.attributes)
    for (const { scope, spans } of scopeSpans) {
      for (const span of spans) {
        rows.push({
          trace_id: span.traceId.toString('hex'),
          span_id: span.spanId.toString('hex'),
          parent_span_id: span.parentSpanId.toString('hex'),
          name: span.name,
          kind: span.kind,
          scope: scope?.name,
          start_ms: milliseconds(span.startTimeUnixNano),
          end_ms: milliseconds(span.endTimeUnixNano),
          status: span.status?.code,
          resource,
          attributes: mapOf(span.attributes),
          event_names: span.events.map((event) => event.name),
          event_attributes: span.events.map((event) => mapOf(event.attributes)),
        })
      }
    }
  }
  return rows
}

const path = process.argv[2]
if (!path) {
  console.error('Name a data directory: tsx bench/baselines/ingest.ts DATA_DIR')
  process.exit(1)
}
const client = createClient({ connection: createChdbConnection({ path }) } as ClickHouseClientConfigOptions)
await client.command({ query: TABLE })

const waiting: { rows: object[]; answer(inserted: Promise<unknown>): void }[] = []
let idleTimer: NodeJS.Timeout | undefined

function flush(): void {
  const group = waiting.splice(0)
  const inserted = client.insert({ table: 'spans', format: 'JSONEachRow', values: group.flatMap(({ rows }) => rows) })
  for (const { answer } of group) answer(inserted)
}

function store(rows: object[]): Promise<unknown> {
  return new Promise((answer) => {
    clearTimeout(idleTimer)
    if (waiting.push({ rows, answer }) === REQUESTS_PER_INSERT) flush()
    else idleTimer = setTimeout(flush, IDLE_MS)
  })
}

const app = new Hono()
  .post('/v1/traces', async (c) => {
    await store(rowsOf(Buffer.from(await c.req.arrayBuffer())))
    return c.body(null, 200, { 'Content-Type': 'application/x-protobuf' })
  })
  .get('/count', async (c) => {
    const result = await client.query({ query: 'SELECT count() FROM spans', format: 'TabSeparated' })
    return c.text(await result.text())
  })

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}`))
