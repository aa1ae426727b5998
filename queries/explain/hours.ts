import { DAY_MS, dayOf, instantOf, type Range, rangeOfDay, wallClock } from '../../schema/calendar.ts'
import type { Filter } from '../filters.ts'
import { sumCostAndRuns } from '../sum-cost.ts'
import type { Move } from './movers.ts'
import type { Source } from './source.ts'
import type { Timing } from './types.ts'

const HOUR_MS = 3_600_000
/** The F statistic that a step must reach. It is high because the best of some 70 places is taken. */
const CLEAR = 25
const FEWEST_HOURS = 6

/** By the start of each hour that has calls. */
type Hours = Map<number, { runs: number; cost: number }>

interface Point {
  at: number
  level: number
  weight: number
}

/** Narrows a move's first day to an hour. One that began late in a day shows first in the next day's cost. */
export async function withHour(source: Source, move: Move, timing: Timing): Promise<Timing> {
  if (timing.since === null) return timing
  const { timezone, to } = source.period
  const day = rangeOfDay(timing.since, timezone)
  const end = timing.until === timing.since ? day.to : day.to + DAY_MS
  const range = { from: day.from - DAY_MS, to: Math.min(end, to, source.context.now) }
  const weekBefore = (at: number): number => instantOf(wallClock(at, timezone).subtract(7, 'day'), timezone)
  const [hours, earlier] = await Promise.all([
    readHours(source, move, range),
    readHours(source, move, { from: weekBefore(range.from), to: weekBefore(range.to) }),
  ])
  if (hours.size === 0) return timing

  const at = startOf(move, hours, range, (hour) => earlier.get(weekBefore(hour))?.runs ?? 0)
  if (at === undefined) return timing
  return { ...timing, since: dayOf(at, timezone), since_hour: wallClock(at, timezone).hour() }
}

async function readHours({ context, period, where, days }: Source, move: Move, range: Range): Promise<Hours> {
  const hasExpired = days.some(({ state, to }) => state === 'frozen' && to > range.from)
  if (hasExpired || range.from >= range.to) return new Map()
  const own: Filter = { dimension: move.dimension, values: [move.value] }
  const question = { by: ['hour'] as const, where: [...where, own], range, timezone: period.timezone }
  const { rows } = await sumCostAndRuns(context, question)
  return new Map(rows.map((row) => [Date.parse(row.hour as string), { runs: row.runs, cost: Number(row.cost_usd) }]))
}

function startOf(move: Move, hours: Hours, range: Range, usualRuns: (hour: number) => number): number | undefined {
  if (move.before === 0n) return Math.min(...hours.keys())
  if (move.after === 0n) return Math.max(...hours.keys()) + HOUR_MS

  const costPerRun: Point[] = []
  const traffic: Point[] = []
  let hasUsual = false
  for (let at = range.from; at < range.to; at += HOUR_MS) {
    const { runs = 0, cost = 0 } = hours.get(at) ?? {}
    if (cost > 0) costPerRun.push({ at, level: Math.log(cost / runs), weight: runs })
    // Traffic follows the clock, so it is set against the same hour a week before. The halves keep 0 finite.
    const [now, usual] = [runs + 0.5, usualRuns(at) + 0.5]
    if (now + usual > 1) traffic.push({ at, level: Math.log(now / usual), weight: 1 / (1 / now + 1 / usual) })
    hasUsual ||= usual > 1 && at < range.from + DAY_MS
  }
  return [costPerRun, hasUsual ? traffic : []]
    .flatMap((points) => stepsIn(points, move.after > move.before))
    .sort((a, b) => b.clarity - a.clarity)
    .find(({ clarity }) => clarity > CLEAR)?.at
}

/** Each place where the level could have stepped that way, and how well two levels fit there by least squares. */
function stepsIn(points: Point[], rise: boolean): { at: number; clarity: number }[] {
  if (points.length < FEWEST_HOURS) return []
  return points.slice(1).flatMap(({ at }, index) => {
    const [before, after] = [fit(points.slice(0, index + 1)), fit(points.slice(index + 1))]
    const height = after.level - before.level
    if (height > 0 !== rise) return []
    // The floor keeps rounding errors in a perfectly flat series from passing for a step.
    const noise = Math.max((before.misfit + after.misfit) / (points.length - 2), 1e-9)
    return { at, clarity: height ** 2 / (1 / before.weight + 1 / after.weight) / noise }
  })
}

function fit(points: Point[]): { level: number; weight: number; misfit: number } {
  const weighted = (of: (level: number) => number): number =>
    points.reduce((sum, { level, weight }) => sum + weight * of(level), 0)
  const weight = weighted(() => 1)
  const level = weighted((each) => each) / weight
  return { level, weight, misfit: weighted((each) => (each - level) ** 2) }
}
