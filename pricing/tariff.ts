import type { Identity } from './identify.ts'
import { type ListPrices, listPrices } from './list-prices.ts'
import { applyRules, type PriceRule, startOfRule } from './own-rates.ts'
import { createRateCard, type RateCard } from './rate-card.ts'
import { withCacheRates } from './rates.ts'
import { STANDARD_TIER, tierName } from './tiers.ts'

/** One model's prices on one tier, over time. */
export interface Tariff {
  tier: string
  list: ListPrices | undefined
  /** The user's rules in force, weakest first. */
  rulesAt(at: number): PriceRule[]
  /** A card for each context tier, the base first. None when there is no price. */
  cardsAt(at: number): RateCard[]
}

export function createTariff({ name, provider, listing, rules: allRules }: Identity, sentTier: string): Tariff {
  const tier = tierName(sentTier, provider)
  const rules = allRules.filter((rule) => !rule.tier || tierName(rule.tier, provider) === tier)
  const standard = listing && listPrices(listing, provider, STANDARD_TIER)
  const served = listing && listPrices(listing, provider, tier)
  const list = served ?? standard
  const changes = [...(list?.changes ?? []), ...rules.map(startOfRule)].filter(Number.isFinite).sort((a, b) => a - b)
  const rulesAt = (at: number): PriceRule[] => rules.filter((rule) => startOfRule(rule) <= at)

  function resolve(at: number, since: number | undefined): RateCard[] {
    const current = rulesAt(at)
    // A tier's price can be half the standard one or several times it, so only the user can fill it in.
    if (listing && !served && !current.some((rule) => rule.tier)) return []
    const ratio = { served: list?.ratesAt(at, 0) ?? {}, standard: standard?.ratesAt(at, 0) ?? {} }
    const thresholds = [0, ...(list?.contextTiers(at) ?? []), ...current.map((rule) => rule.context_above ?? 0)]
    return [...new Set(thresholds)]
      .sort((a, b) => a - b)
      .flatMap((contextAbove) => {
        const applied = current.filter((rule) => (rule.context_above ?? 0) <= contextAbove)
        const listed = list?.ratesAt(at, contextAbove) ?? {}
        const rates = withCacheRates(applyRules(listed, applied, ratio))
        if (!(rates.input ?? rates.output ?? rates.request)) return []
        return createRateCard({
          // Bedrock's global and regional rates share a name, and are told apart here.
          model: listing?.entry.id.startsWith('global.') ? listing.entry.id : name,
          provider,
          tier,
          contextAbove,
          validFrom: since === undefined ? '' : new Date(since).toISOString().slice(0, 10),
          source: applied.length > 0 ? 'settings' : 'catalogue',
          rates,
          listRates: listed.input ? withCacheRates(listed) : rates,
        })
      })
  }

  const resolved = new Map<number, RateCard[]>()
  function cardsAt(at: number): RateCard[] {
    let passed = changes.length
    while (passed > 0 && at < (changes[passed - 1] ?? 0)) passed--
    const key = passed + (changes.length + 1) * ((list?.windowAt(at) ?? -1) + 1)
    let cards = resolved.get(key)
    if (!cards) {
      cards = resolve(at, changes[passed - 1])
      resolved.set(key, cards)
    }
    return cards
  }

  return { tier, list: served, rulesAt, cardsAt }
}
