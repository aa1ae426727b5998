import type { TimeDimension } from '../config/dimensions.ts'
import { bucketOf, dayOf, instantOf, isoTime, type Range, startOf, wallClock } from '../schema/calendar.ts'
import { unitsFor } from './buckets.ts'
import type { Period } from './period.ts'

const CONTEXT_WEEKS = 12

/** The parameters that ask for a range. */
export type Ends = { period: string } | { from: string; to: string }

export interface PeriodFacts {
  from: string
  to: string
  timezone: string
  unfinished: boolean
  first_day: string
  last_day: string
  month: string
  units: TimeDimension[]
  earlier: Ends
  later: Ends | null
  weeks: Ends
}

/** A period in days, and how to ask for its neighbours and for the weeks that lead up to it. */
export function periodFacts(period: Period, now: number): PeriodFacts {
  const { from, to, timezone, unfinished } = period
  return {
    from: isoTime(from),
    to: isoTime(to),
    timezone,
    unfinished,
    first_day: dayOf(from, timezone),
    last_day: dayOf(to - 1, timezone),
    month: dayOf(unfinished ? now : to - 1, timezone).slice(0, 'YYYY-MM'.length),
    units: unitsFor(period),
    earlier: endsOf(shifted(period, -1), timezone),
    later: to < now ? endsOf(shifted(period, 1), timezone) : null,
    weeks: endsOf(weeksAround(period, now), timezone),
  }
}

/** As briefly as it can be said. */
export function endsOf(range: Range, timezone: string): Ends {
  const unit = wholeUnit(range, timezone)
  if (unit === undefined) return { from: isoTime(range.from), to: isoTime(range.to) }
  const [from, to] = [dayOf(range.from, timezone), dayOf(range.to, timezone)]
  if (bucketOf(unit, range.from, timezone).to !== range.to) return { from, to }
  return { period: unit === 'month' ? from.slice(0, 'YYYY-MM'.length) : from }
}

function wholeUnit({ from, to }: Range, timezone: string): 'month' | 'day' | undefined {
  return (['month', 'day'] as const).find((unit) => [from, to].every((at) => bucketOf(unit, at, timezone).from === at))
}

function shifted(period: Period, times: number): Range {
  const { from, to, timezone } = period
  const unit = wholeUnit(period, timezone)
  if (unit === undefined) return { from: from + times * (to - from), to: to + times * (to - from) }
  const [start, end] = [startOf(wallClock(from, timezone), unit), startOf(wallClock(to, timezone), unit)]
  const step = times * end.diff(start, unit)
  return { from: instantOf(start.add(step, unit), timezone), to: instantOf(end.add(step, unit), timezone) }
}

/** Whole weeks that cover the period, and the week under way when it comes next. */
function weeksAround({ from, to, timezone }: Period, now: number): Range {
  const thisWeek = bucketOf('week', now, timezone)
  const lastWeek = bucketOf('week', to - 1, timezone)
  const end = from <= now && lastWeek.to >= thisWeek.from ? thisWeek.to : lastWeek.to
  const start = instantOf(startOf(wallClock(end, timezone), 'week').subtract(CONTEXT_WEEKS, 'week'), timezone)
  return { from: Math.min(start, bucketOf('week', from, timezone).from), to: end }
}
