import dayjs from 'dayjs'
import utc from 'dayjs/plugin/utc.js'
import { LRUCache } from 'lru-cache'
import type { TimeDimension } from '../config/dimensions.ts'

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

/** For the hot path: an instant's day, counted from 1970. No zone's offset changes inside a quarter of an hour. */
export function dayCounter(timezone: string): (epochMs: number) => number {
  const days = new LRUCache<number, number>({ max: 10_000 })
  let lastQuarter = -1
  let lastDay = 0
  return (epochMs: number): number => {
    const quarter = Math.floor(epochMs / (15 * MINUTE_MS))
    if (quarter !== lastQuarter) {
      lastQuarter = quarter
      lastDay = days.get(quarter) ?? Math.floor((epochMs + offsetMs(epochMs, timezone)) / DAY_MS)
      days.set(quarter, lastDay)
    }
    return lastDay
  }
}

/** The date of a day that is counted from 1970. */
export function dateOfDay(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10)
}

export function rangeOfDay(day: string, timezone: string): Range {
  const midnight = dayjs.utc(day)
  return { from: instantOf(midnight, timezone), to: instantOf(midnight.add(1, 'day'), timezone) }
}

/** The start of the hour, day, week (from Monday) or month that holds a wall-clock time. */
export function startOf(wall: dayjs.Dayjs, unit: TimeDimension): dayjs.Dayjs {
  return unit === 'week' ? wall.startOf('day').subtract((wall.day() + 6) % 7, 'day') : wall.startOf(unit)
}

/** `2026-09-14T00:00:00Z`, with milliseconds only when there are any. */
export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace('.000Z', 'Z')
}

/** The hour, day, week or month that holds an instant. */
export function bucketOf(unit: TimeDimension, epochMs: number, timezone: string): Range {
  const wall = wallClock(epochMs, timezone)
  const start = startOf(wall, unit)
  // When clocks go back, two hours have the same name.
  if (unit === 'hour') return { from: epochMs - wall.diff(start), to: epochMs + start.add(1, unit).diff(wall) }
  return { from: instantOf(start, timezone), to: instantOf(start.add(1, unit), timezone) }
}
