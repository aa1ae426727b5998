import dayjs from 'dayjs'
import isoWeek from 'dayjs/plugin/isoWeek.js'
import utc from 'dayjs/plugin/utc.js'
import { withIncidents } from './company/incidents.ts'
import { PRODUCTS, type Product } from './company/products.ts'
import { drawLabels } from './company/tenants.ts'
import { encodeProtobuf } from './otlp.ts'
import { Random } from './random.ts'
import type { Run, RunLabels } from './run.ts'
import { simulateRun } from './simulate.ts'
import { type Instrumentation, spansOf, type TimedSpan } from './spans.ts'

dayjs.extend(utc)
dayjs.extend(isoWeek)

const SEED = 7
const WEEKS = 12
const WEEKLY_GROWTH = 1.018
const SPANS_PER_REQUEST = 4000
const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS
/** Monday first. */
const WEEKDAY_LOAD = [1.08, 1.05, 1, 1, 0.9, 0.45, 0.4]
const HOURS = [2, 2, 2, 2, 2, 3, 4, 6, 9, 12, 13, 12, 11, 13, 15, 15, 14, 11, 8, 6, 5, 4, 3, 2].map((weight, hour) => ({
  hour,
  weight,
}))

/** The runs that start on a day, in order. Day 0 is the Monday of last week. */
function arrivals(random: Random, day: number, midnightMs: number): { product: Product; startMs: number }[] {
  const load = (WEEKDAY_LOAD.at(day % 7) ?? 1) * WEEKLY_GROWTH ** (day / 7 + WEEKS - 1)
  return PRODUCTS.filter((product) => day >= (product.launchDay ?? day))
    .flatMap((product) =>
      Array.from({ length: random.around(product.runsPerDay * load, 0.06) }, () => ({
        product,
        startMs: midnightMs + random.weighted(HOURS).hour * HOUR_MS + random.below(HOUR_MS),
      })),
    )
    .sort((a, b) => a.startMs - b.startMs)
}

/** The runs of an invented company over twelve complete weeks (UTC, from Monday) and this one up to `now`. */
export function* demoRuns(now: number): Generator<{ run: Run; instrumentation: Instrumentation }> {
  const random = new Random(SEED)
  const lastWeekMs = dayjs.utc(now).startOf('isoWeek').subtract(1, 'week').valueOf()
  let previous: { labels: RunLabels; startMs: number } | undefined
  for (let day = -7 * (WEEKS - 1); lastWeekMs + day * DAY_MS < now; day++) {
    for (const { product, startMs } of arrivals(random, day, lastWeekMs + day * DAY_MS)) {
      const labels = drawLabels(random, product.businessType, startMs, previous)
      previous = { labels, startMs }
      const run = simulateRun(random, withIncidents(product.agent, day, random), labels, startMs)
      if (run.agent.endMs <= now) yield { run, instrumentation: product.instrumentation }
    }
  }
}

/** The sample data as OTLP protobuf requests, oldest first. */
export function* demoRequests(now: number): Iterable<Buffer> {
  const spans: TimedSpan[] = []
  for (const { run, instrumentation } of demoRuns(now)) {
    spans.push(...spansOf(run, instrumentation))
    if (spans.length >= SPANS_PER_REQUEST) yield encodeProtobuf(spans.splice(0))
  }
  if (spans.length > 0) yield encodeProtobuf(spans)
}
