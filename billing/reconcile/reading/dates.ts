import { Unreadable } from '../../../ingest/formats/batch.ts'
import { timeToMs } from '../../../ingest/formats/times.ts'
import { DAY_MS, MINUTE_MS } from '../../../schema/calendar.ts'
import { numberReadings } from './numbers.ts'

export const DATE_ORDERS = ['day-first', 'month-first'] as const
export type DateOrder = (typeof DATE_ORDERS)[number]

const LONGEST = 60
const EARLIEST = Date.UTC(2015, 0)
const LATEST = Date.UTC(2100, 0)
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30)
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
const CLOCK = /(?:t|,? )\d\d?:\d\d.*$/
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /

/** The minute that a cell means under each order of day and month, or `null` where it is no date. UTC by default. */
export function dateReadings(cell: string): Record<DateOrder, number | null> {
  const both = (epochMs: number | null): Record<DateOrder, number | null> => ({
    'day-first': epochMs,
    'month-first': epochMs,
  })
  if (cell.length > LONGEST) return both(null)
  const text = cell.toLowerCase().replace(WEEKDAY, '')
  const { point, comma } = numberReadings(text)
  if (!/^20\d{6}$/.test(text) && (point ?? comma)) return both(ofNumber(Number(point ?? comma)))

  const clock = CLOCK.exec(text)?.[0] ?? ''
  const at = (year: string, month: string | number, day: string): number | null =>
    existing(`${year.length === 2 ? '20' : ''}${year}-${month}-${day}${clock}`)
  const date = text.slice(0, text.length - clock.length).replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
  const parts = date.replace(/(?<=\d)(st|nd|rd|th)\b/, '').match(/\d+|[a-z]+/g) ?? []
  if (parts.length !== 3) return both(null)
  const [first, second, third] = parts as [string, string, string]
  const named = (word: string): number => MONTHS.indexOf(word.slice(0, 3)) + 1
  if (/^\d{4}$/.test(first)) return both(at(first, named(second) || second, third))
  if (named(first)) return both(at(third, named(first), second))
  // Nobody who puts the month first writes points.
  if (named(second) || date.includes('.')) return both(at(third, named(second) || second, first))
  return { 'day-first': at(third, second, first), 'month-first': at(third, first, second) }
}

/** A spreadsheet's serial number, or Unix seconds or milliseconds. Their ranges do not meet. */
function ofNumber(number: number): number | null {
  return minuteOf([SPREADSHEET_EPOCH + Math.round(number * DAY_MS), number * 1000, number])
}

function existing(yearFirst: string): number | null {
  try {
    return minuteOf([timeToMs(yearFirst, 'date')])
  } catch (error) {
    if (error instanceof Unreadable) return null
    throw error
  }
}

/** Of the first plausible time. A spreadsheet drops the seconds, so they must not tell rows apart. */
function minuteOf(times: number[]): number | null {
  const epochMs = times.find((each) => each >= EARLIEST && each < LATEST)
  return epochMs === undefined ? null : epochMs - (epochMs % MINUTE_MS)
}
