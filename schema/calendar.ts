import dayjs from 'dayjs'
import utc from 'dayjs/plugin/utc.js'
import { LRUCache } from 'lru-cache'

dayjs.extend(utc)

export const MINUTE_MS = 60_000
export const DAY_MS = 86_400_000

/** A half-open range of epoch milliseconds. */
export interface Range {
  from: number
  to: number
}

const clocks = new Map<string, Intl.DateTimeFormat>()

// Not dayjs's timezone plugin: it goes through the process's own zone, and is an hour out near that zone's changes.
function offsetMs(epochMs: number, timezone: string): number {
  if (timezone === 'UTC') return 0
  const clock =
    clocks.get(timezone) ?? new Intl.DateTimeFormat('en-US', { timeZone: timezone, timeZoneName: 'longOffset' })
  clocks.set(timezone, clock)
  const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(clock.format(epochMs)) ?? []
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS
}

/** What clocks in the zone show at an instant, as a UTC dayjs, so that calendar arithmetic has no surprises. */
export function wallClock(epochMs: number, timezone: string): dayjs.Dayjs {
  return dayjs.utc(epochMs + offsetMs(epochMs, timezone))
}

/** The first instant at which clocks in the zone show this time, or have jumped past it. */
export function instantOf(wall: dayjs.Dayjs, timezone: string): number {
  const shown = wall.valueOf()
  const byOldOffset = shown - offsetMs(shown - DAY_MS, timezone)
  const byNewOffset = shown - offsetMs(shown + DAY_MS, timezone)
  const shows = (epochMs: number): boolean => epochMs + offsetMs(epochMs, timezone) === shown
  return shows(byOldOffset) || !shows(byNewOffset) ? byOldOffset : byNewOffset
}

export function dayOf(epochMs: number, timezone: string): string {
  return wallClock(epochMs, timezone).format('YYYY-MM-DD')
}

/** `dayOf` for the hot path. No zone's midnight falls inside a quarter of an hour. */
export function dayFinder(timezone: string): (epochMs: number) => string {
  const days = new LRUCache<number, string>({ max: 10_000 })
  let lastQuarter = -1
  let lastDay = ''
  return (epochMs: number): string => {
    const quarter = Math.floor(epochMs / (15 * MINUTE_MS))
    if (quarter !== lastQuarter) {
      lastQuarter = quarter
      lastDay = days.get(quarter) ?? dayOf(epochMs, timezone)
      days.set(quarter, lastDay)
    }
    return lastDay
  }
}

export function rangeOfDay(day: string, timezone: string): Range {
  const midnight = dayjs.utc(day)
  return { from: instantOf(midnight, timezone), to: instantOf(midnight.add(1, 'day'), timezone) }
}

/** The start of the hour, day, week (from Monday) or month that holds a wall-clock time. */
export function startOf(wall: dayjs.Dayjs, unit: 'hour' | 'day' | 'week' | 'month'): dayjs.Dayjs {
  return unit === 'week' ? wall.startOf('day').subtract((wall.day() + 6) % 7, 'day') : wall.startOf(unit)
}

/** `2026-09-14T00:00:00Z`, with milliseconds only when there are any. */
export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace('.000Z', 'Z')
}
