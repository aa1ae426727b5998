import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client'
import { activity } from './activity.ts'
import type { Ledger } from './ledger.ts'
import { promptly } from './promptly.ts'

const processMetrics = new Registry()
collectDefaultMetrics({ register: processMetrics })

/** In Prometheus's text format. While ClickHouse is down, only the backlog is left out. */
export async function renderMetrics({ pipeline }: Ledger): Promise<Response> {
  const own = new Registry()
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `spanledger_${name}_total`, help, labelNames, registers: [own] })
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name: `spanledger_${name}`, help, registers: [own] }).set(value)

  const accepted = counter('spans_accepted', 'Spans that were synced to disk, resends included.', 'transport')
  for (const [transport, spans] of Object.entries(activity.accepted)) accepted.inc({ transport }, spans)
  const rejected = counter('spans_rejected', 'Spans and records that were refused one by one.', 'transport')
  for (const [transport, spans] of Object.entries(activity.rejected)) rejected.inc({ transport }, spans)
  const requests = counter('requests', 'Requests answered.', 'transport', 'status')
  for (const [transport, statuses] of Object.entries(activity.requests)) {
    for (const [status, count] of statuses) requests.inc({ transport, status }, count)
  }

  const backlog = await promptly(pipeline.backlog()).catch(() => null)
  gauge('clickhouse_up', 'Whether ClickHouse answered this scrape.', Number(backlog !== null))
  if (backlog !== null) {
    const lagMs = backlog.oldestBatch === 0 ? 0 : Math.max(0, Date.now() - backlog.oldestBatch)
    gauge('pending_spans', 'Spans that were acknowledged and that reports do not show yet.', backlog.spans)
    gauge('settle_lag_seconds', 'How long the oldest new span has waited to be settled.', lagMs / 1000)
  }
  const text = await Registry.merge([own, processMetrics]).metrics()
  return new Response(text, { headers: { 'Content-Type': own.contentType } })
}
