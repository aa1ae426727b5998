import Big from 'big.js'
import type { PriceUnit, Rates } from './types.ts'

export function isFee(unit: PriceUnit): boolean {
  return unit === 'web_search' || unit === 'file_search' || unit === 'request' || unit === 'tool_call'
}

export function entriesOf(rates: Rates): [PriceUnit, string][] {
  return Object.entries(rates) as [PriceUnit, string][]
}

export function mapRates(rates: Rates, change: (rate: Big, unit: PriceUnit) => Big): Rates {
  return Object.fromEntries(entriesOf(rates).map(([unit, rate]) => [unit, change(new Big(rate), unit).toFixed()]))
}

/** Cached tokens without a rate of their own cost what input does. */
export function withCacheRates(rates: Rates): Rates {
  const { input } = rates
  return input === undefined ? rates : { cache_read: input, cache_write: input, ...rates }
}
