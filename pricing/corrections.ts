import Big from 'big.js'
import type { Listing } from './listings.ts'
import { isFee, mapRates } from './rates.ts'
import type { Rates } from './types.ts'

// Published prices that the catalogue lacks or cannot express. Each gives way once the catalogue has the rate.

const LONG_CONTEXT = 200_000

/** Bedrock charges for Sonnet 4.5's long prompts as Anthropic and Vertex AI do. */
export function missingContextTiers({ entry, listedBy }: Listing): number[] {
  const isFlat = !JSON.stringify(entry.prices).includes('"tiers"')
  return listedBy === 'aws' && entry.id.includes('claude-sonnet-4-5') && isFlat ? [LONG_CONTEXT] : []
}

export function correctedRates(listing: Listing, listed: Rates, contextAbove: number): Rates {
  const { id } = listing.entry
  const rates = { ...listed }
  if (id.includes('claude') && rates.input && rates.cache_write) {
    rates.cache_write_1h ??= new Big(rates.input).times(2).toFixed()
  }
  if (id === 'ft:gpt-4o-mini') rates.cache_read ??= '0.15'
  if (!missingContextTiers(listing).some((start) => contextAbove >= start)) return rates
  return mapRates(rates, (rate, unit) => (isFee(unit) ? rate : rate.times(unit === 'output' ? 1.5 : 2)))
}

// DeepSeek's peak costs twice the off-peak rate of the day. The catalogue gives today's peak rate to every date.

const DAY = 86_400_000
const BEIJING_OFFSET = 8 * 3_600_000
const PEAK_BEGAN = Date.parse('2026-08-17') - BEIJING_OFFSET
const WEEKENDS_OFF_PEAK_FROM = Date.parse('2026-08-23') - BEIJING_OFFSET
/** First and last days, from the State Council's notices for 2026 and 2027. */
const CHINESE_HOLIDAYS = [
  ['2026-09-25', '2026-09-27'],
  ['2026-10-01', '2026-10-07'],
  ['2027-01-01', '2027-01-03'],
  ['2027-02-05', '2027-02-13'],
  ['2027-04-03', '2027-04-05'],
  ['2027-05-01', '2027-05-05'],
  ['2027-06-09', '2027-06-09'],
  ['2027-09-15', '2027-09-15'],
  ['2027-10-01', '2027-10-07'],
].map((ends) => ends.map((day) => Date.parse(day) / DAY) as [first: number, last: number])

export function hasWeekdayPeak({ entry, listedBy }: Listing): boolean {
  return listedBy === 'deepseek' && JSON.stringify(entry.prices).includes('"start_time":"01:00:00Z"')
}

/** The change that the catalogue dates to midnight UTC came at midnight in Beijing. */
export function peakAwareStart(start: number): number {
  return start === PEAK_BEGAN + BEIJING_OFFSET ? PEAK_BEGAN : start
}

export function isPeakDay(at: number): boolean {
  const day = Math.floor((at + BEIJING_OFFSET) / DAY)
  // Day 0 was a Thursday.
  const isWeekend = (day + 3) % 7 >= 5
  const isHoliday = CHINESE_HOLIDAYS.some(([first, last]) => first <= day && day <= last)
  return at >= PEAK_BEGAN && !(isWeekend && at >= WEEKENDS_OFF_PEAK_FROM) && !isHoliday
}
