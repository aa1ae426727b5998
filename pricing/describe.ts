import type { Settings } from '../config/settings.ts'
import type { Catalogue } from './catalogue.ts'
import { createIdentifier, type Identity } from './identify.ts'
import type { PriceRule } from './own-rates.ts'
import { createTariff, type Tariff } from './tariff.ts'
import { STANDARD_TIER } from './tiers.ts'
import type { ModelSpelling, Price } from './types.ts'

interface PriceDescription {
  model: string
  provider: string
  tier: string
  /** One for each context tier, the base first. Empty when the model has no price. */
  prices: Price[]
  /** Why it has these prices, or none, in sentences. */
  reasons: string[]
}

export function describePrice(
  catalogue: Catalogue,
  settings: Settings,
  spelling: ModelSpelling,
  at: number,
  tier: string,
): PriceDescription {
  const identity = createIdentifier(catalogue, settings)(spelling)
  const tariff = createTariff(identity, tier)
  const prices = tariff.cardsAt(at).map(({ price }) => price)
  const reasons = [
    ...identity.reasons,
    ...(tariff.list?.reasons(at) ?? []),
    ...(prices.length > 0 ? tariff.rulesAt(at).map((rule) => ruleReason(rule, tariff)) : [whyNone(identity, tariff)]),
  ]
  return { model: identity.name, provider: identity.provider, tier: tariff.tier, prices, reasons }
}

function ruleReason(rule: PriceRule, { tier, list }: Tariff): string {
  const scope = [
    rule.model ?? 'every model',
    rule.provider && `at ${rule.provider}`,
    rule.tier && `on the ${rule.tier} tier`,
    rule.context_above && `above ${rule.context_above} tokens`,
    rule.from && `from ${rule.from}`,
  ]
  const subject = `Your rule for ${scope.filter(Boolean).join(' ')}`
  if (!rule.rates) return `${subject} takes ${rule.discount}% off the catalogue's rates.`
  const scaled = list && !rule.tier && tier !== STANDARD_TIER ? `, in the catalogue's ratio of ${tier} to standard` : ''
  return `${subject} sets ${Object.keys(rule.rates).join(', ')}${scaled}.`
}

function whyNone({ name, provider, listing, rules }: Identity, { tier, list }: Tariff): string {
  if (!name) return 'The span names no model, so it has no price.'
  if (listing && !list) return `No ${tier} rate is known for ${name}. Add a rule with "tier: ${tier}" under prices.`
  const [firstDay] = rules.flatMap(({ rates, from }) => (rates && from) || []).sort()
  if (firstDay) return `Your rates for ${name} apply only from ${firstDay}.`
  if (listing) return `The catalogue has no token rates for ${name}. Add yours under prices.`
  const where = provider && ` at ${provider}`
  return `The catalogue has no "${name}"${where}. Name its model under aliases, or add its rates under prices.`
}
