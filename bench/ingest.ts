import { createWriteStream, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { DAY_MS } from '../schema/calendar.ts'
import { millisecondsOf, ms, quantile, rate, show, times } from './measure.ts'
import { runCli, scratchDirectory, serveIngestBaseline, serveSpanledger } from './processes.ts'
import { checkTotal, expectedTotal, getText, sendAll, sendSteadily, untilSettled } from './traffic.ts'
import { type WorkloadOptions, type WorkloadRequest, workload } from './workload.ts'

export interface Setup {
  seed: number
  /** The arguments that aim a command at a new, empty warehouse. */
  newTarget(): string[]
}

interface Rates {
  acknowledged: number
  settled: number
}

/** The baseline fills an insert with 20 requests. Twice as many senders let it decode while that insert runs. */
const BASELINE_SENDERS = [20, 40]
/** Of an imported file: as dense as 20M spans in 28 days. */
const SPANS_PER_DAY = 715_000

/** Traffic of the last ten minutes, unless `shape` says otherwise. */
export function recent(seed: number, spans: number, shape: Partial<WorkloadOptions> = {}): Iterable<WorkloadRequest> {
  const to = Date.now()
  return workload({ seed, spans, tenants: 200, prompts: true, encoding: 'protobuf', from: to - 600_000, to, ...shape })
}

export async function ratesOf(url: string, requests: readonly WorkloadRequest[]): Promise<Rates> {
  const spans = requests.reduce((total, request) => total + request.spans, 0)
  const sending = await millisecondsOf(() => sendAll(url, requests))
  const settling = await millisecondsOf(() => untilSettled(url))
  return { acknowledged: (1_000 * spans) / sending, settled: (1_000 * spans) / (sending + settling) }
}

/** Returns the top settled rate. */
export async function benchIngest({ seed, newTarget }: Setup, spans: number): Promise<number> {
  const shapes: [string, Partial<WorkloadOptions>][] = [
    ['protobuf, prompts, 200 tenants', {}],
    ['protobuf, no prompts, 10,000 tenants', { prompts: false, tenants: 10_000 }],
    ['JSON, prompts, 200 tenants', { encoding: 'json' }],
  ]
  const rows: string[][] = []
  let top = 0
  for (const [name, shape] of shapes) {
    const requests = [...recent(seed, spans, shape)]
    const baselines: number[] = []
    if (shape.encoding !== 'json')
      for (const senders of BASELINE_SENDERS) baselines.push(await baselineRate(requests, spans, senders))
    const server = await serveSpanledger(newTarget())
    const { acknowledged, settled } = await ratesOf(server.url, requests)
    checkTotal(
      await getText(server.url, 'cost?period=all&by='),
      expectedTotal((requests[0] as WorkloadRequest).totals.overall),
    )
    const against = (ours: number): string => [rate(ours), ...baselines.map((theirs) => times(ours / theirs))].join(' ')
    rows.push([
      name,
      baselines.map(rate).join(' '),
      against(acknowledged),
      against(settled),
      `${server.peakMegabytes()} MB`,
    ])
    top ||= settled
    await server.stop()
  }
  show(
    `Ingest of ${spans.toLocaleString('en-US')} spans over HTTP`,
    ['', 'Baseline, and overlapped', 'Acknowledged', 'In reports', 'Peak memory'],
    rows,
  )
  return top
}

async function baselineRate(requests: readonly WorkloadRequest[], spans: number, senders: number): Promise<number> {
  const baseline = await serveIngestBaseline()
  const took = await millisecondsOf(() => sendAll(baseline.url, requests, senders))
  const stored = Number(await (await fetch(`${baseline.url}/count`)).text())
  await baseline.stop()
  if (stored < spans) throw new Error(`The baseline stored ${stored} of ${spans} spans`)
  return (1_000 * stored) / took
}

export async function benchImport({ seed, newTarget }: Setup, spans: number): Promise<void> {
  const rows: string[][] = []
  const from = Date.now() - Math.round((DAY_MS * spans) / SPANS_PER_DAY)
  const shapes: [string, Partial<WorkloadOptions>][] = [
    ['protobuf', { from }],
    ['JSON', { from, encoding: 'json' }],
    ['protobuf, all of ten minutes', {}],
  ]
  for (const [name, shape] of shapes) {
    const file = join(scratchDirectory(), 'spans')
    let last: WorkloadRequest | undefined
    await pipeline(function* () {
      for (last of recent(seed, spans, shape)) yield* shape.encoding === 'json' ? [last.body, '\n'] : [last.body]
    }, createWriteStream(file))
    const target = newTarget()
    const { took, peak } = await runCli('import', file, ...target)
    const report = await runCli('report', '--period', 'all', '--by', '', '--format', 'json', ...target)
    checkTotal(report.stdout, expectedTotal((last as WorkloadRequest).totals.overall))
    rows.push([`${name}, ${(statSync(file).size / 1e9).toFixed(1)} GB`, rate((1_000 * spans) / took), `${peak} MB`])
    rmSync(file)
  }
  show(
    `import of ${spans.toLocaleString('en-US')} spans, from process start to exit`,
    ['', 'Spans', 'Peak memory'],
    rows,
  )
}

/** A request is visible once nothing that arrived before its acknowledgement is pending. */
export async function benchFreshness({ seed, newTarget }: Setup, seconds: number): Promise<void> {
  const SPANS_PER_SECOND = 10_000
  const requests = [...recent(seed, seconds * SPANS_PER_SECOND)]
  const server = await serveSpanledger(newTarget())
  const delays: Promise<number>[] = []
  let acknowledged = 0
  await sendSteadily(server.url, requests, SPANS_PER_SECOND, () => {
    if (++acknowledged % 5 === 0) delays.push(visibleAfterMs(server.url))
  })
  const all = await Promise.all(delays)
  await untilSettled(server.url)
  checkTotal(
    await getText(server.url, 'cost?period=all&by='),
    expectedTotal((requests[0] as WorkloadRequest).totals.overall),
  )
  await server.stop()
  show(
    `From acknowledged to visible, at 10,000 spans/s for ${seconds} s`,
    ['', 'Median', 'p95'],
    [['', ms(quantile(all, 0.5)), ms(quantile(all, 0.95))]],
  )
}

/** Watches without asking the worker to hurry, as `status?wait` would. */
async function visibleAfterMs(url: string): Promise<number> {
  const acknowledgedAt = Date.now()
  for (;;) {
    await sleep(100)
    const { oldest_pending }: { oldest_pending: string | null } = JSON.parse(await getText(url, 'status'))
    if (oldest_pending === null || Date.parse(oldest_pending) > acknowledgedAt) return Date.now() - acknowledgedAt
  }
}
