import Big from 'big.js'
import { isFee } from '../../pricing/rates.ts'
import type { Price, PriceUnit } from '../../pricing/types.ts'
import { TOKEN_CLASSES, USAGE_PARTS, type UsagePart } from '../../pricing/usage.ts'
import type { Line } from '../statement/account.ts'
import { plain } from '../statement/rounding.ts'
import { TOKEN_COUNTS } from './columns.ts'

/** One thing that is charged by the unit. Each token of a line is in exactly one. */
export interface Sku {
  /** `other` is what has no rate of its own, such as a cost that a span reported. */
  meter: PriceUnit | 'other'
  price: Price | undefined
  count: number
  /** Our rate and the catalogue's, in US dollars for `perUnits(meter)` of them. */
  rate: string
  listRate: string
}

const FEES = TOKEN_CLASSES.length
const PARTS = Object.keys(USAGE_PARTS) as UsagePart[]

export function perUnits(meter: Sku['meter']): number {
  return meter === 'other' ? 1 : isFee(meter) ? 1_000 : 1_000_000
}

/** A line that has one price, as quantities and rates. Tokens without a price have a rate of 0. */
export function skusOf(line: Line, price: Price | undefined, tool: Price | undefined): Sku[] {
  const sku = (meter: PriceUnit, count: number, card = price): Sku => {
    const rate = card?.rates[meter] ?? '0'
    return { meter, price: card, count, rate, listRate: card?.listRates[meter] ?? rate }
  }
  const shares = line.priced?.shares ?? {}
  const rated = PARTS.filter((part) => shares[part] && price?.rates[part] !== undefined)
  const sharesOf = (charge: number): Sku[] =>
    rated
      .filter((part) => USAGE_PARTS[part] === (TOKEN_CLASSES[charge] ?? null))
      .map((part) => sku(part, shares[part] as number))

  const tokens: Sku[] = []
  for (const [charge, name] of TOKEN_CLASSES.entries()) {
    const own = sharesOf(charge)
    const whole = line.counts[TOKEN_COUNTS[charge] as number] as number
    tokens.push(sku(name, whole - own.reduce((sum, { count }) => sum + count, 0)), ...own)
  }

  const searches = sharesOf(FEES)
  if (searches.length === 0 && line.costs[FEES] === 0n) return tokens.filter(({ count }) => count !== 0)

  // Requests and tool calls are not counted, but follow from their cost when only one of them is due.
  const rest = searches.reduce(
    (left, { count, rate }) => left.minus(new Big(rate).times(count).times('0.001')),
    new Big(plain(line.costs[FEES] as bigint, 12)),
  )
  const perCall = tool ? sku('tool_call', 0, tool) : sku('request', 0)
  const calls = perCall.rate === '0' ? null : rest.times(1000).div(perCall.rate)
  const isMixed = tool !== undefined && (price ? 'request' in price.rates : line.counts[0] !== 0)
  const isCounted = !isMixed && calls?.eq(calls.round())
  const size = rest.abs().toFixed()
  const fee: Sku = isCounted
    ? { ...perCall, count: Number(calls) }
    : { meter: 'other', price, count: rest.cmp(0), rate: size, listRate: size }
  return [...tokens, ...searches, fee].filter(({ count }) => count !== 0)
}
