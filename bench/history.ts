import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { DAY_MS } from '../schema/calendar.ts'
import { ratesOf, recent, type Setup } from './ingest.ts'
import { medianMs, millisecondsOf, ms, rate, show, times } from './measure.ts'
import { type Served, serveSpanledger } from './processes.ts'
import { checkTotal, expectedTotal, getText, sendAll, untilSettled } from './traffic.ts'
import { workload } from './workload.ts'

export interface HistoryShape {
  spans: number
  tenants: number
}

/** A loaded warehouse: 28 days that end at the last midnight. */
export interface History extends HistoryShape {
  from: number
  to: number
  expected: Record<string, number | string>
}

const DAYS = 28

function lastMidnight(): number {
  return Math.floor(Date.now() / DAY_MS) * DAY_MS
}

/** Loads it over HTTP, unless `directory` holds it from an earlier run, and checks its totals either way. */
export async function loadHistory(
  seed: number,
  shape: HistoryShape,
  target: string[],
  directory: string,
): Promise<History> {
  const note = join(directory, 'history.json')
  const server = await serveSpanledger(target)
  if (!existsSync(note)) {
    const range = { from: lastMidnight() - DAYS * DAY_MS, to: lastMidnight() }
    let expected = {}
    const took = await millisecondsOf(async () => {
      const last = await sendAll(
        server.url,
        workload({ seed, ...shape, ...range, prompts: true, encoding: 'protobuf' }),
      )
      expected = expectedTotal(last.totals.overall)
      await untilRolledUp(server)
    })
    mkdirSync(directory, { recursive: true })
    writeFileSync(note, JSON.stringify({ ...shape, ...range, expected } satisfies History))
    show(
      `Loading ${shape.spans.toLocaleString('en-US')} spans, generated on the same cores, until every day is rolled up`,
      ['', 'Spans', 'Peak memory'],
      [['', rate((1_000 * shape.spans) / took), `${server.peakMegabytes()} MB`]],
    )
  }
  const history: History = JSON.parse(readFileSync(note, 'utf8'))
  checkTotal(await getText(server.url, `cost?by=&${between(history.from, history.to)}`), history.expected)
  await server.stop()
  return history
}

export function between(from: number, to: number): string {
  return `from=${new Date(from).toISOString()}&to=${new Date(to).toISOString()}`
}

async function untilRolledUp({ url }: Served): Promise<void> {
  await untilSettled(url)
  while (JSON.parse(await getText(url, 'status')).stale_days > 0) await sleep(500)
}

/** The same week, first alone and then after nine more like it. */
export async function benchGrowth(
  { seed, newTarget }: Setup,
  spansPerWeek: number,
  ingestSpans: number,
): Promise<void> {
  const WEEK_MS = 7 * DAY_MS
  const to = lastMidnight()
  const server = await serveSpanledger(newTarget())
  const measure = async (weeks: number, endingWeeksAgo: number): Promise<{ settled: number; report: number }> => {
    const range = { from: to - (endingWeeksAgo + weeks) * WEEK_MS, to: to - endingWeeksAgo * WEEK_MS }
    const { totals } = await sendAll(
      server.url,
      recent(seed + weeks, weeks * spansPerWeek, { ...range, prompts: false }),
    )
    await untilRolledUp(server)
    checkTotal(await getText(server.url, `cost?by=&${between(range.from, range.to)}`), expectedTotal(totals.overall))
    const report = await medianMs(() => getText(server.url, `cost?${between(to - WEEK_MS, to)}`), 41)
    return { report, ...(await ratesOf(server.url, [...recent(seed + 100 + weeks, ingestSpans)])) }
  }
  const [before, after] = [await measure(1, 0), await measure(9, 1)]
  await server.stop()
  show(
    `Ten times the history, at ${spansPerWeek.toLocaleString('en-US')} spans a week`,
    ['', 'One week', 'Ten weeks', 'Ratio'],
    [
      ['Ingest, until in reports', rate(before.settled), rate(after.settled), times(after.settled / before.settled)],
      ["The last week's report", ms(before.report), ms(after.report), times(after.report / before.report)],
    ],
  )
}
