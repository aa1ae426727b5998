import dayjs, { type Dayjs } from 'dayjs'
import { didYouMean, UserError } from '../config/errors.ts'
import { instantOf, type Range, startOf, wallClock } from '../schema/calendar.ts'
import type { QueryContext } from './context.ts'
import { dataExtent } from './extent.ts'

export interface PeriodRequest {
  period?: string | undefined
  from?: string | undefined
  to?: string | undefined
  tz?: string | undefined
}

export interface Period extends Range {
  timezone: string
  /** What to compare it with: the period before, cut to the same elapsed part while this one is unfinished. */
  previous: Range
  unfinished: boolean
}

type Unit = 'day' | 'week' | 'month' | 'year'
type WallRange = [from: Dayjs, to: Dayjs]

const RELATIVE: Record<string, [Exclude<Unit, 'year'>, number]> = {
  today: ['day', 0],
  yesterday: ['day', -1],
  'this-week': ['week', 0],
  'last-week': ['week', -1],
  'this-month': ['month', 0],
  'last-month': ['month', -1],
}

const DATE =
  /^(\d{4})[-/.](\d{1,2})(?:[-/.](\d{1,2})(?:[t ](\d{1,2}):(\d\d)(?::(\d\d)(\.\d+)?)?\s*(z|[+ -]\d\d:?\d\d)?)?)?$/i

export async function resolvePeriod(context: QueryContext, request: PeriodRequest): Promise<Period> {
  const timezone = request.tz ?? context.settings.timezone
  const name = request.period?.trim().toLowerCase().replace(/[_ ]/g, '-')
  const hasEnds = request.from !== undefined || request.to !== undefined
  if (name !== undefined && hasEnds) throw new UserError('Give either a period or from and to, not both.')

  let range: Range
  if (hasEnds || name === 'all') {
    const from = request.from === undefined ? undefined : parseInstant(request.from, timezone)
    const to = request.to === undefined ? undefined : parseInstant(request.to, timezone)
    const extent = from === undefined || to === undefined ? await dataExtent(context) : null
    const end = to ?? Math.max(extent?.to ?? context.now, (from ?? 0) + 1)
    range = { from: from ?? Math.min(extent?.from ?? end, end - 1), to: end }
    if (range.from >= range.to) throw new UserError('The period is empty: "to" is exclusive, and must be after "from".')
  } else {
    range = namedRange(name ?? 'last-week', timezone, context.now)
  }
  const unfinished = range.from < context.now && context.now < range.to
  const previous = rangeBefore(range, timezone)
  if (unfinished) {
    const elapsed = wallClock(context.now, timezone).diff(wallClock(range.from, timezone))
    previous.to = Math.min(previous.to, instantOf(wallClock(previous.from, timezone).add(elapsed, 'ms'), timezone))
  }
  return { ...range, timezone, previous, unfinished }
}

function namedRange(name: string, timezone: string, now: number): Range {
  const [, count, unit] = /^([1-9]\d{0,3})([hdw])$/.exec(name) ?? []
  if (unit !== undefined)
    return {
      from: dayjs
        .utc(now)
        .subtract(Number(count), unit as 'h' | 'd' | 'w')
        .valueOf(),
      to: now,
    }
  const [from, to] = calendarRange(name, wallClock(now, timezone))
  return { from: instantOf(from, timezone), to: instantOf(to, timezone) }
}

function calendarRange(name: string, now: Dayjs): WallRange {
  const whole = (start: Dayjs, unit: Unit): WallRange => [start, start.add(1, unit)]
  if (Object.hasOwn(RELATIVE, name)) {
    const [unit, shift] = RELATIVE[name] as [Exclude<Unit, 'year'>, number]
    return whole(startOf(now, unit).add(shift, unit), unit)
  }
  const [, year, week] = /^(\d{4})-?w(\d\d?)$/.exec(name) ?? []
  if (week !== undefined) {
    // An ISO week belongs to the year of its Thursday, so week 1 is the one with 4 January.
    const monday = startOf(dayjs.utc(`${year}-01-04`), 'week').add(Number(week) - 1, 'week')
    if (monday.add(3, 'day').year() !== Number(year)) throw new UserError(`${year} has no week ${week}.`)
    return whole(monday, 'week')
  }
  if (/^[12]\d{3}$/.test(name)) return whole(dayjs.utc(`${name}-01-01`), 'year')
  const date = DATE.exec(name)
  if (date !== null && date[4] === undefined) return whole(wallTimeOf(date), date[3] === undefined ? 'month' : 'day')
  const hint = didYouMean(name, [...Object.keys(RELATIVE), 'all'])
  throw new UserError(
    `"${name}" is not a period.${hint} Use last-week, this-week, last-month, this-month, 7d, 2026-09, 2026-W38 or all.`,
  )
}

/** A date or time, year first, in `timezone` unless it has an offset of its own. */
export function parseInstant(text: string, timezone: string): number {
  const date = DATE.exec(text.trim())
  if (date === null)
    throw new UserError(`"${text}" is not a date. Write the year first: 2026-09-14, or 2026-09-14T08:00.`)
  const wall = wallTimeOf(date)
  // A "+" that was not escaped in a URL arrives as a space.
  const offset = date[8]?.toUpperCase().replace(' ', '+')
  const instant = offset ? Date.parse(wall.toISOString().replace('Z', offset)) : instantOf(wall, timezone)
  if (Number.isNaN(instant)) throw new UserError(`"${text}" has an offset that does not exist.`)
  return instant
}

function wallTimeOf([text, ...parts]: RegExpExecArray): Dayjs {
  const [year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0, fraction = 0] = parts.map((part) =>
    part === undefined ? undefined : Number(part),
  )
  const wall = dayjs.utc(Date.UTC(year, month - 1, day, hour, minute, second, Math.round(fraction * 1000)))
  const exists = wall.month() === month - 1 && wall.date() === day && minute < 60 && second < 60
  if (!exists || year < 1970 || year > 2200) throw new UserError(`There is no such date as "${text}".`)
  return wall
}

function rangeBefore(range: Range, timezone: string): Range {
  // Read a moment early, since clocks in some zones jump over midnight.
  const reached = (epochMs: number): Dayjs => wallClock(epochMs - 1, timezone).add(1, 'ms')
  const [from, to] = [reached(range.from), reached(range.to)]
  const unit = (['month', 'day'] as const).find(
    (unit) => from.isSame(from.startOf(unit)) && to.isSame(to.startOf(unit)),
  )
  const start = unit ? instantOf(from.subtract(to.diff(from, unit), unit), timezone) : 2 * range.from - range.to
  return { from: start, to: range.from }
}
