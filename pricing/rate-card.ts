import Big from 'big.js'
import { digest } from './fingerprint.ts'
import { divideRounded } from './money.ts'
import { entriesOf, isFee } from './rates.ts'
import type { Charge, Price, PriceUnit, Rates } from './types.ts'
import { TOKEN_CLASSES, USAGE_PARTS, type Usage, type UsagePart, type UsageParts } from './usage.ts'

/** A price made ready for integer arithmetic. */
export interface RateCard {
  price: Price
  /** Picodollars for one of each unit, times `divisor`. */
  each: Partial<Record<PriceUnit, bigint>>
  /** `null` unless some rate is finer than a picodollar. */
  divisor: bigint | null
  /** An audio model's text rates are far below its audio rates, so they cannot stand in for them unnoticed. */
  needsAudioRates: boolean
}

export function createRateCard(terms: Omit<Price, 'id'>): RateCard {
  const content = { ...terms, rates: inKeyOrder(terms.rates), listRates: inKeyOrder(terms.listRates) }
  const pico = entriesOf(terms.rates).map(
    ([unit, rate]) => [unit, new Big(rate).times(isFee(unit) ? 1e9 : 1e6)] as const,
  )
  const places = Math.max(0, ...pico.map(([, amount]) => amount.c.length - 1 - amount.e))
  return {
    price: { id: digest(content), ...content },
    each: Object.fromEntries(pico.map(([unit, amount]) => [unit, BigInt(amount.times(`1e${places}`).toFixed())])),
    divisor: places === 0 ? null : 10n ** BigInt(places),
    needsAudioRates: terms.model.includes('audio'),
  }
}

function inKeyOrder(rates: Rates): Rates {
  return Object.fromEntries(entriesOf(rates).sort())
}

/** `calls` is how many times the fee per request, or per tool call, is due. */
export function chargeAt(card: RateCard, usage: Usage, calls: number): Charge {
  const { each, divisor } = card
  const charge: Charge = {
    price: card.price,
    input: times(usage.input, each.input),
    cache_read: times(usage.cache_read, each.cache_read),
    cache_write: times(usage.cache_write, each.cache_write),
    output: times(usage.output, each.output),
    other: times(calls, each.request ?? each.tool_call),
    cacheSavings: times(usage.cache_read + usage.cache_write, each.input),
    missingFees: '',
  }
  if (each.input === undefined || each.output === undefined) {
    charge.missingFees = TOKEN_CLASSES.filter((unit) => usage[unit] > 0 && each[unit] === undefined).join(',')
  }
  if (usage.parts) addParts(charge, card, usage.parts)
  if (divisor) {
    for (const amount of [...TOKEN_CLASSES, 'other', 'cacheSavings'] as const) {
      charge[amount] = divideRounded(charge[amount], divisor)
    }
  }
  if (usage.cache_read + usage.cache_write > 0) charge.cacheSavings -= charge.cache_read + charge.cache_write
  return charge
}

/** A part was charged with its class; one with a rate of its own adds the difference. */
function addParts(charge: Charge, { each, needsAudioRates }: RateCard, parts: UsageParts): void {
  for (const name in parts) {
    const part = name as UsagePart
    const count = parts[part] ?? 0
    const whole = USAGE_PARTS[part]
    const rate = each[part]
    if (rate !== undefined) {
      charge[whole ?? 'other'] += times(count, rate - (whole ? (each[whole] ?? 0n) : 0n))
    } else if (!whole || (needsAudioRates && part.endsWith('put_audio'))) {
      charge.missingFees += charge.missingFees ? `,${part}` : part
    }
    if (whole === 'cache_read') {
      const uncached = each[part === 'cache_read_audio' ? 'input_audio' : 'input_image']
      if (uncached !== undefined) charge.cacheSavings += times(count, uncached - (each.input ?? 0n))
    }
  }
}

function times(count: number, rate: bigint | undefined): bigint {
  return count === 0 || rate === undefined ? 0n : BigInt(count) * rate
}
