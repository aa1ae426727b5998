import Big from 'big.js'
import type { ConditionalPrices, Entry, EntryPrices } from './catalogue-schema.ts'
import { correctedRates, hasWeekdayPeak, isPeakDay, missingContextTiers, peakAwareStart } from './corrections.ts'
import type { Listing } from './listings.ts'
import { isFee, mapRates } from './rates.ts'
import { publishedMultiple, STANDARD_TIER, tierName } from './tiers.ts'
import type { PriceUnit, Rates } from './types.ts'

/** The catalogue's rates for one model on one tier. They are the same between two changes, in one window. */
export interface ListPrices {
  /** When the rates change, in epoch milliseconds. */
  changes: number[]
  /** Which daily window holds, or -1 for none. */
  windowAt(at: number): number
  /** The prompt sizes above which the rates change. */
  contextTiers(at: number): number[]
  ratesAt(at: number, contextAbove: number): Rates
  reasons(at: number): string[]
}

const UNITS: Record<string, PriceUnit> = {
  input_mtok: 'input',
  output_mtok: 'output',
  cache_read_mtok: 'cache_read',
  cache_write_mtok: 'cache_write',
  cache_write_1h_mtok: 'cache_write_1h',
  output_reasoning_mtok: 'reasoning',
  input_audio_mtok: 'input_audio',
  input_image_mtok: 'input_image',
  cache_audio_read_mtok: 'cache_read_audio',
  cache_image_read_mtok: 'cache_read_image',
  output_audio_mtok: 'output_audio',
  output_image_mtok: 'output_image',
  web_searches_kcount: 'web_search',
  storage_searches_kcount: 'file_search',
  requests_kcount: 'request',
}

const DAY = 86_400_000
const FREE: EntryPrices = { input_mtok: 0, output_mtok: 0 }
/** Past this many digits, a catalogue number is the noise of a float. */
const SIGNIFICANT_DIGITS = 14

/** `undefined` when the tier's rates are not known. */
export function listPrices(listing: Listing, provider: string, tier: string): ListPrices | undefined {
  const { entry, listedBy } = listing
  const variants = tier === STANDARD_TIER ? [] : variantsOf(listing, tier)
  const multiple = tier === STANDARD_TIER || variants.length > 0 ? '1' : publishedMultiple(tier, provider, entry.id)
  if (multiple === undefined) return undefined

  const hasPeak = hasWeekdayPeak(listing)
  const periods = (Array.isArray(entry.prices) ? entry.prices : [{ prices: entry.prices }]).map((period) => ({
    prices: period.prices,
    start: hasPeak ? peakAwareStart(startOf(period)) : startOf(period),
    holds: dailyWindow(period),
  }))
  const windows = periods.flatMap(({ holds }) => holds ?? [])
  const windowAt = (at: number): number =>
    windows.length === 0 || (hasPeak && !isPeakDay(at)) ? -1 : windows.findLastIndex((holds) => holds(at))
  const isPeak = (at: number): boolean => hasPeak && windowAt(at) >= 0
  // The catalogue dates a tier from when it was first checked, not from when it began.
  const firstChecked = Math.min(...variants.map(startOf))

  function pricesAt(at: number): EntryPrices {
    const period = periods.findLast(({ start, holds }) => at >= start && (!holds || (!hasPeak && holds(at))))
    const standard = (period ?? periods[0])?.prices ?? {}
    if (Object.keys(standard).length === 0 && isPlainlyFree(entry)) return FREE
    const current = variants.filter((variant) => startOf(variant) <= Math.max(at, firstChecked))
    const layers = [standard, ...current.toReversed().map(({ prices }) => prices)]
    return Object.fromEntries(layers.flatMap(Object.entries).filter(([, price]) => (price ?? null) !== null))
  }

  return {
    changes: [...periods.map(({ start }) => start), ...variants.map(startOf).filter((at) => at > firstChecked)],
    windowAt,
    contextTiers: (at) => [
      ...missingContextTiers(listing),
      ...Object.values(pricesAt(at)).flatMap((price) =>
        price && typeof price === 'object' ? price.tiers.map(({ start }) => start) : [],
      ),
    ],
    ratesAt(at, contextAbove) {
      const rates = correctedRates(listing, ratesOf(pricesAt(at), contextAbove), contextAbove)
      return mapRates(rates, (rate, unit) => (isFee(unit) ? rate : rate.times(multiple).times(isPeak(at) ? 2 : 1)))
    },
    reasons: (at) =>
      [
        `The catalogue lists it as ${entry.id}, under ${listedBy}.`,
        multiple !== '1' &&
          `The ${tier} tier costs ${multiple} times the standard token rates, as ${provider} publishes.`,
        variants.length > 0 && at < firstChecked && `The earliest known ${tier} rates also apply before their date.`,
        windows.length > 0 && `Its rates vary by the hour; these are ${windowAt(at) < 0 ? 'off-peak' : 'peak'} rates.`,
      ].filter((reason) => reason !== false),
  }
}

function variantsOf({ entry, listedBy }: Listing, tier: string): ConditionalPrices[] {
  return (entry.price_variants ?? []).filter(({ when }) =>
    Object.entries(when).every(
      ([key, value]) => (key === 'service_tier' || key === 'processing') && tierName(value, listedBy) === tier,
    ),
  )
}

function ratesOf(prices: EntryPrices, contextAbove: number): Rates {
  const rates: Rates = {}
  for (const [key, unit] of Object.entries(UNITS)) {
    const price = prices[key]
    if (price === undefined || price === null) continue
    const { base, tiers } = typeof price === 'number' ? { base: price, tiers: [] } : price
    const reached = tiers.toSorted((a, b) => a.start - b.start).findLast(({ start }) => start <= contextAbove)
    rates[unit] = new Big(reached?.price ?? base).prec(SIGNIFICANT_DIGITS).toFixed()
  }
  return rates
}

/** Most entries without rates are free, but some are only retired or unresearched. */
export function isPlainlyFree({ id, price_comments }: Entry): boolean {
  return /:free$|^moderation$/.test(id) || /free of charge|included in the subscription/i.test(price_comments ?? '')
}

function startOf({ constraint }: ConditionalPrices): number {
  return constraint && 'start_date' in constraint ? Date.parse(constraint.start_date) : -Infinity
}

function dailyWindow({ constraint }: ConditionalPrices): ((at: number) => boolean) | undefined {
  if (!constraint || !('start_time' in constraint)) return undefined
  const start = Date.parse(`1970-01-01T${constraint.start_time}`)
  const sinceStart = (at: number): number => (((at - start) % DAY) + DAY) % DAY
  const length = sinceStart(Date.parse(`1970-01-01T${constraint.end_time}`))
  return (at) => sinceStart(at) < length
}
