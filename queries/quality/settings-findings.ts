import { didYouMean } from '../../config/errors.ts'
import type { Identity } from '../../pricing/identify.ts'
import { tierName } from '../../pricing/tiers.ts'
import type { QualityRow } from '../../schema/quality-rollup.ts'
import { plural } from '../../text/words.ts'
import type { QueryContext } from '../context.ts'
import { type CatalogueFacts, readPriceCards } from '../prices.ts'
import { UPDATE_CATALOGUE } from './fixes.ts'
import type { Identify } from './price-findings.ts'
import { groupsOf } from './rows.ts'
import type { Finding } from './types.ts'

const OLD_AFTER_DAYS = 90
const MAX_SPELLINGS = 5000

const NO_CALLS = { calls: 0, at_stake_usd: null, share: 0, last_day: null, services: [] }

export function oldCatalogue({ published_on, age_days }: CatalogueFacts): Finding[] {
  if (age_days <= OLD_AFTER_DAYS) return []
  return [
    {
      kind: 'old_catalogue',
      severity: 'info',
      subject: published_on,
      title: `The price catalogue is ${plural(age_days, 'day')} old`,
      detail: `It lacks the models and price changes that were announced after ${published_on}.`,
      ...NO_CALLS,
      fixes: [UPDATE_CATALOGUE],
    },
  ]
}

/** Rules, aliases and tool prices that none of these calls matches. A misspelt one silently leaves list prices in force. */
export async function unusedSettings(
  context: QueryContext,
  rows: QualityRow[],
  identify: Identify,
): Promise<Finding[]> {
  const { prices, aliases, tools } = context.settings
  if (prices.length + Object.keys(aliases).length + tools.length === 0) return []
  const calls = rows.filter(({ price_status }) => price_status !== '')
  const used = groupsOf(calls, 'sent_model', 'provider', 'tier')
    .slice(0, MAX_SPELLINGS)
    .map(([row]) => ({ row, identity: identify(row.sent_model, row.provider) }))
  const usedRules = new Set(
    used.flatMap(({ row: { tier, provider }, identity }) =>
      identity.rules.filter((rule) => !rule.tier || tierName(rule.tier, provider) === tierName(tier, provider)),
    ),
  )
  const cards = await readPriceCards(context, rows)
  const usedTools = new Set([...cards.values()].map(({ model }) => model))
  const names = [...new Set(calls.flatMap(({ model, sent_model }) => [model, sent_model]))]
  const hint = (name: string | undefined): string =>
    name === undefined || names.includes(name) ? '' : didYouMean(name, names)

  return [
    ...prices.flatMap((rule, index) => {
      const scope = [
        rule.model ?? 'every model',
        rule.provider && `at ${rule.provider}`,
        rule.tier && `on the ${rule.tier} tier`,
      ]
      return usedRules.has(rule)
        ? []
        : unused(`prices[${index}]`, `The price rule for ${scope.filter(Boolean).join(' ')}`, hint(rule.model))
    }),
    ...(
      await unusedAliases(
        context,
        used.map(({ identity }) => identity),
        identify,
      )
    ).map((name) => unused(`aliases.${name}`, `The alias ${name}`, hint(name))),
    ...tools.flatMap(({ name }, index) =>
      usedTools.has(name) ? [] : unused(`tools[${index}]`, `The price of the tool ${name}`, '', 'report --by tool'),
    ),
  ]
}

async function unusedAliases({ db, settings }: QueryContext, used: Identity[], identify: Identify): Promise<string[]> {
  const unmatched = (identities: Identity[]): string[] =>
    Object.entries(settings.aliases).flatMap(([name, alias]) =>
      identities.some((each) => each.alias === alias) ? [] : name,
    )
  if (unmatched(used).length === 0) return []
  // Steps keep the response's name, but the alias of the requested deployment may still have chosen the provider.
  const requested = await db.selectFrom('span_log').select('request_model').distinct().limit(MAX_SPELLINGS).execute()
  return unmatched([...used, ...requested.map(({ request_model }) => identify(request_model, ''))])
}

function unused(subject: string, what: string, hint: string, listing = 'prices'): Finding {
  return {
    kind: 'unused_setting',
    severity: 'warning',
    subject,
    title: `${what} matches no call`,
    detail: `Correct or remove ${subject} in the settings, unless it is for calls outside this period.${hint}`,
    ...NO_CALLS,
    fixes: [{ title: 'See the names in use', language: 'shell', text: `spanledger ${listing}` }],
  }
}
