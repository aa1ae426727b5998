import Big from 'big.js'
import type { Settings } from '../config/settings.ts'
import { compileGlob } from './glob.ts'
import { mapRates, withCacheRates } from './rates.ts'
import type { Rates } from './types.ts'

export type PriceRule = Settings['prices'][number]

/** A rule's first moment, in epoch milliseconds. */
export function startOfRule({ from }: { from?: string }): number {
  return from ? Date.parse(from) : -Infinity
}

/** An exact name is narrower than any pattern, and a longer pattern than a shorter one. */
export function narrowness(glob = '*'): number {
  return glob.includes('*') ? glob.replaceAll('*', '').length : Number.MAX_SAFE_INTEGER
}

export function byStart(a: { from?: string }, b: { from?: string }): number {
  return (a.from ?? '').localeCompare(b.from ?? '')
}

/** Finds the rules for a model that goes by any of `names`, weakest first: the narrower wins, then the later. */
export function compileRules(
  rules: PriceRule[],
  providerId: (name: string) => string,
): (names: string[], provider: string) => PriceRule[] {
  const compiled = rules
    .toSorted(
      (a, b) =>
        narrowness(a.model) - narrowness(b.model) ||
        Number(Boolean(a.provider)) - Number(Boolean(b.provider)) ||
        Number(Boolean(a.tier)) - Number(Boolean(b.tier)) ||
        (a.context_above ?? 0) - (b.context_above ?? 0) ||
        byStart(a, b),
    )
    .map((rule) => ({ rule, fits: compileGlob(rule.model ?? '*'), biller: rule.provider && providerId(rule.provider) }))
  return (names, provider) => {
    const lowered = [...new Set(names)].map((name) => name.toLowerCase())
    return compiled
      .filter(({ fits, biller }) => (!biller || biller === provider) && lowered.some(fits))
      .map(({ rule }) => rule)
  }
}

/** The catalogue's base rates on the call's tier and on the standard one. */
interface TierRatio {
  served: Rates
  standard: Rates
}

/** Each rule in turn: a discount starts again from the list, and rates replace those they name. */
export function applyRules(list: Rates, rules: PriceRule[], ratio: TierRatio): Rates {
  let rates = list
  for (const rule of rules) {
    if (rule.rates) {
      const isFree = rule.rates.input === '0' && rule.rates.output === '0'
      const inherited = isFree ? mapRates(rates, () => new Big(0)) : rates
      rates = { ...inherited, ...(rule.tier ? rule.rates : onServedTier(rule.rates, ratio)) }
    } else if (rule.discount) {
      const kept = new Big(100).minus(rule.discount).times('0.01')
      rates = { ...rates, ...mapRates(list, (rate) => rate.times(kept)) }
    }
  }
  return rates
}

/** Rates that name no tier are standard rates: a batch call still costs half of them. */
function onServedTier(own: Rates, ratio: TierRatio): Rates {
  const served = withCacheRates(ratio.served)
  const standard = withCacheRates(ratio.standard)
  return mapRates(own, (rate, unit) => {
    const [on, usual] = [served[unit], standard[unit]]
    return on && usual && usual !== '0' && on !== usual ? rate.times(on).div(usual) : rate
  })
}
