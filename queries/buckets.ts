import type { TimeDimension } from '../config/dimensions.ts'
import { UserError } from '../config/errors.ts'
import { bucketOf, DAY_MS, type Range } from '../schema/calendar.ts'
import { type Period, parseInstant } from './period.ts'

/** A month by the hour, or two years by the day. */
const MAX_BUCKETS = 800
const LEAST_MS: Record<TimeDimension, number> = {
  hour: DAY_MS / 24,
  day: DAY_MS,
  week: 7 * DAY_MS,
  month: 28 * DAY_MS,
}

export interface Buckets {
  /** Whole, so the first and the last may reach beyond the period. */
  ranges: Range[]
  /** The place in `ranges` of the time dimension's value in a row. */
  indexOf(start: string): number
}

/** The units in which a range can be drawn, finest first. */
export function unitsFor({ from, to }: Range): TimeDimension[] {
  const units = Object.keys(LEAST_MS) as TimeDimension[]
  return units.filter((unit) => unit === 'month' || (to - from) / LEAST_MS[unit] < MAX_BUCKETS)
}

/** The unit that shows a range in a few dozen points. */
export function naturalUnit({ from, to }: Range): TimeDimension {
  const days = Math.round((to - from) / DAY_MS)
  return days <= 2 ? 'hour' : days <= 62 ? 'day' : days <= 366 ? 'week' : 'month'
}

/** Every hour, day, week or month that the period touches, with or without cost. */
export function bucketsOf(period: Period, unit: TimeDimension): Buckets {
  const { timezone } = period
  if (!unitsFor(period).includes(unit)) {
    throw new UserError(`The period has over ${MAX_BUCKETS} ${unit}s. Choose a shorter one, or a longer unit.`)
  }
  const ranges: Range[] = []
  for (let at = period.from; at < period.to; ) {
    const range = bucketOf(unit, at, timezone)
    ranges.push(range)
    at = range.to
  }
  const places = new Map<string, number>()
  const indexOf = (start: string): number => {
    if (!places.has(start)) {
      const instant = parseInstant(start, timezone)
      places.set(
        start,
        ranges.findIndex(({ to }) => instant < to),
      )
    }
    return places.get(start) as number
  }
  return { ranges, indexOf }
}
