import dayjs from 'dayjs'
import customParseFormat from 'dayjs/plugin/customParseFormat.js'
import utc from 'dayjs/plugin/utc.js'
import { LRUCache } from 'lru-cache'
import { Unreadable } from './batch.ts'
import { quote } from './json-values.ts'

dayjs.extend(utc)
dayjs.extend(customParseFormat)

const MAX_TIME_LENGTH = 64
const DIGITS = /^\d{1,20}$/
const EPOCH = /^(\d{1,20})(?:\.(\d+))?$/
const CLOCK =
  /(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? *([ap]m)? *(?:z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?(?: utc)?$/i
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i
const REMEDY = 'Write it like 2026-09-15T09:30:00Z'

/** The days that a date can mean. A file names few dates, and strict parsing is slow. */
const readings = new LRUCache<string, number[]>({
  max: 4096,
  memoMethod: (date) => {
    const words = date
      .replace(WEEKDAY, '')
      .split(/[-/., ]+/)
      .map((word) => word.charAt(0).toUpperCase().replace('0', '') + word.slice(1).toLowerCase())
    const days = formatsFor(date).map((format) => dayjs.utc(words.join(' '), format, true).valueOf())
    return [...new Set(days.filter(Number.isFinite))]
  },
})

function formatsFor(date: string): string[] {
  if (/^\d{4}/.test(date)) return ['YYYY M D']
  if (/[a-z]/i.test(date)) return ['D MMM YYYY', 'MMM D YYYY', 'D MMMM YYYY', 'MMMM D YYYY']
  return date.includes('.') ? ['D M YYYY'] : ['D M YYYY', 'M D YYYY']
}

/** Floors nanoseconds by dropping digits, which is exact where division is not. 0 when absent. */
export function nanosToMs(value: unknown, field: string): number {
  if (value == null || value === '') return 0
  const digits = typeof value === 'number' ? String(Math.floor(value)) : value
  if (typeof digits === 'string' && DIGITS.test(digits)) return Number(digits.slice(0, -6))
  throw new Unreadable(`${field} must be nanoseconds since 1970, not ${quote(value)}`)
}

/** A date and time, or an epoch time in any unit, as whole milliseconds. No zone means UTC. 0 when absent. */
export function timeToMs(value: unknown, field: string): number {
  if (value == null || value === '') return 0
  const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : ''
  const [ms, otherMs] = text.length > MAX_TIME_LENGTH ? [] : (epochTime(text) ?? calendarTimes(text))
  if (ms === undefined) throw new Unreadable(`${field} is ${quote(value)}, which is not a time. ${REMEDY}`)
  if (otherMs !== undefined)
    throw new Unreadable(`${field} is ${quote(value)}, which could have the day or the month first. ${REMEDY}`)
  return ms
}

/** The number of digits tells the unit for any time from 1973 to 5138. */
function epochTime(text: string): [number] | undefined {
  const [, whole, fraction = ''] = EPOCH.exec(text) ?? []
  if (whole === undefined) return undefined
  if (whole.length <= 11) return [Number(whole) * 1000 + fractionMs(fraction)]
  if (whole.length <= 14) return [Number(whole)]
  return [Number(whole.slice(0, whole.length <= 17 ? -3 : -6))]
}

function calendarTimes(text: string): number[] {
  const clock = CLOCK.exec(text)
  const [, hour = 0, minute = 0, second = 0, fraction = '', half, sign, zoneHour = 0, zoneMinute = 0] = clock ?? []
  if (+hour > (half ? 12 : 23) || +minute > 59 || +second > 60 || +zoneHour > 23 || +zoneMinute > 59) return []
  const hours = half ? (+hour % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : +hour
  const zoneMinutes = (sign === '-' ? -1 : 1) * (+zoneHour * 60 + +zoneMinute)
  const sinceMidnight = ((hours * 60 + +minute - zoneMinutes) * 60 + +second) * 1000 + fractionMs(fraction)
  return readings.memo(text.slice(0, clock?.index)).map((day) => day + sinceMidnight)
}

function fractionMs(digits: string): number {
  return Number(digits.slice(0, 3).padEnd(3, '0'))
}
