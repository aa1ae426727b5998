import type { Dayjs } from 'dayjs'
import { dayOf, isoTime, startOf, wallClock } from '../schema/calendar.ts'
import type { Period } from './period.ts'

type Ends = { period: string } | { from: string; to: string }

export interface PeriodFacts {
  from: string
  to: string
  timezone: string
  unfinished: boolean
  first_day: string
  last_day: string
  earlier: Ends
  later: Ends | null
}

/** A period in days, and how to ask for those of the same length on either side of it. */
export function periodFacts({ from, to, timezone, unfinished }: Period, now: number): PeriodFacts {
  const [start, end] = [wallClock(from, timezone), wallClock(to, timezone)]
  const unit = (['month', 'day'] as const).find((each) => [start, end].every((at) => at.isSame(startOf(at, each))))
  const shifted = (times: number): Ends => {
    if (unit === undefined) return { from: isoTime(from + times * (to - from)), to: isoTime(to + times * (to - from)) }
    const length = end.diff(start, unit)
    const day = (at: Dayjs): string => at.add(times * length, unit).format('YYYY-MM-DD')
    if (length === 1) return { period: unit === 'month' ? day(start).slice(0, 7) : day(start) }
    return { from: day(start), to: day(end) }
  }
  return {
    from: isoTime(from),
    to: isoTime(to),
    timezone,
    unfinished,
    first_day: dayOf(from, timezone),
    last_day: dayOf(to - 1, timezone),
    earlier: shifted(-1),
    later: to < now ? shifted(1) : null,
  }
}
