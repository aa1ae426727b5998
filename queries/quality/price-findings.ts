import type { Identity } from '../../pricing/identify.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { STANDARD_TIER, tierName } from '../../pricing/tiers.ts'
import type { QualityRow } from '../../schema/quality-rollup.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, plural } from '../../text/words.ts'
import { codeFix, quoted, ratesFix, settingsFix, UPDATE_CATALOGUE } from './fixes.ts'
import { countOf, type Group, groupsOf, shareOf, sightings, usdOf } from './rows.ts'
import type { Finding, Fix } from './types.ts'

/** What the price book makes of a name at a provider. */
export type Identify = (name: string, provider: string) => Identity

const MAX_NAME_WORDS = 12

const NAME_THE_MODEL = codeFix(
  'Name the model on the span of each call',
  "span.setAttribute('gen_ai.request.model', model)",
)

function modelName({ model, provider }: QualityRow): string {
  return `${model}${provider && ` at ${provider}`}`
}

/** Models that we have no rates for, whether or not their spans report a cost. */
export function unknownModels(rows: QualityRow[], identify: Identify): Finding[] {
  const unknown = rows
    .filter(({ price_status }) => price_status === 'unknown_model' || price_status === 'reported')
    .map((row) => ({ ...row, tier: tierName(row.tier, row.provider) }))
  const [allTokens, allCost] = [countOf(rows, 'tokens'), usdOf(rows)]
  return groupsOf(unknown, 'price_status', 'model', 'provider', 'tier').map((group) => {
    const [row] = group
    const tokens = countOf(group, 'tokens')
    const name = `${modelName(row)}${row.tier === STANDARD_TIER ? '' : ` on the ${row.tier} tier`}`
    const common = {
      subject: row.model,
      ...sightings(group),
      fixes: row.model ? priceFixes(row, identify) : [NAME_THE_MODEL],
    }
    if (row.price_status === 'reported') {
      return {
        kind: 'reported_cost',
        severity: 'info',
        title: `${row.model ? name : 'An unnamed model'} is billed at the cost that its spans report`,
        detail: 'There is no price to check it against, so it has no split into input, cache and output.',
        at_stake_usd: usdOf(group),
        share: shareOf(usdOf(group), allCost),
        ...common,
      }
    }
    return {
      kind: 'unpriced_model',
      severity: 'error',
      title: row.model ? `No price for ${name}` : 'Calls that name no model',
      detail: `Totals lack the cost of ${plural(common.calls, 'call')} with ${plural(tokens, 'token')}.`,
      at_stake_usd: null,
      share: shareOf(tokens, allTokens),
      ...common,
    }
  })
}

function priceFixes({ model, sent_model, provider, tier }: QualityRow, identify: Identify): Fix[] {
  const isListed = identify(sent_model, provider).listing !== undefined
  const scope = { model, provider, tier: tier === STANDARD_TIER ? '' : tier }
  const rates = ratesFix('Add its rates to the settings', scope, ['input', 'output'])
  const meant = isListed ? undefined : modelWithin(model, provider, identify)
  if (meant === undefined) return [rates]
  const alias = `  ${quoted(sent_model)}: ${quoted(meant)}`
  return [settingsFix(`If it is ${meant}, say so in the settings`, 'aliases:', alias), rates]
}

/** The longest run of a name's words that is a catalogue model: `gpt-4o` in `prod-gpt-4o-eu`. */
function modelWithin(name: string, provider: string, identify: Identify): string | undefined {
  const words = name.toLowerCase().split(/[-_/:@ ]/, MAX_NAME_WORDS)
  for (let length = words.length; length > 0; length--) {
    for (let start = 0; start + length <= words.length; start++) {
      const part = words.slice(start, start + length).join('-')
      // Short words such as `ada` and `large` are catalogue names too, but prove nothing.
      if (!/^[a-z].*\d/.test(part)) continue
      if (identify(part, provider).listing) return part
    }
  }
  return undefined
}

export function missingFees(rows: QualityRow[]): Finding[] {
  const single = rows.flatMap((row) =>
    row.missing_fees === '' ? [] : row.missing_fees.split(',').map((unit) => ({ ...row, missing_fees: unit })),
  )
  const allCalls = countOf(rows, 'calls')
  return groupsOf(single, 'model', 'provider', 'missing_fees').map((group) => {
    const [{ model, provider, missing_fees: unit }] = group
    const seen = sightings(group)
    return {
      kind: 'missing_fee',
      severity: 'error',
      subject: model,
      title: `No ${unit} rate for ${modelName(group[0])}`,
      detail: `The cost of ${plural(seen.calls, 'call')} is too low: all else is priced, but not this.`,
      at_stake_usd: null,
      share: shareOf(seen.calls, allCalls),
      ...seen,
      fixes: [ratesFix('Add the rate to the settings', { model, provider }, [unit])],
    }
  })
}

export function disputedCosts(rows: QualityRow[]): Finding[] {
  const allCost = usdOf(rows)
  const disputed = rows.filter(({ disputed_calls }) => disputed_calls > 0)
  return groupsOf(disputed, 'model', 'provider', 'scope').map((group: Group) => {
    const [{ model, provider, scope }] = group
    const [theirs, ours] = [usdOf(group, 'disputed_reported_usd'), usdOf(group, 'disputed_cost_usd')]
    const gap = formatUsd(parseUsd(theirs) - parseUsd(ours)).replace('-', '')
    const seen = sightings(group, 'disputed_calls')
    return {
      kind: 'cost_disagrees',
      severity: 'warning',
      subject: model,
      title: `${scope || 'A library'} reports another cost for ${modelName(group[0])}`,
      detail:
        `It says ${displayUsd(theirs)} for ${displayCount(seen.calls)} of the calls, where totals have ${displayUsd(ours)}. ` +
        "Libraries often use old prices or ignore the cache; the provider's bill decides.",
      at_stake_usd: gap,
      share: shareOf(gap, allCost),
      ...seen,
      fixes: [
        ratesFix('If the library is right, add its rates to the settings', { model, provider }, ['input', 'output']),
        UPDATE_CATALOGUE,
      ],
    }
  })
}
