import { sql } from 'kysely'
import { rangeOfDay } from '../../schema/calendar.ts'
import { within } from '../../schema/kysely.ts'
import { EXPECTED_LABELS, type ExpectedLabel, type QualityRow } from '../../schema/quality-rollup.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, displayPercent, plural } from '../../text/words.ts'
import type { QueryContext } from '../context.ts'
import { codeFix, quoted, settingsFix } from './fixes.ts'
import { orphansOf } from './missing-parents.ts'
import { countOf, groupsOf, shareOf, sightings, usdOf } from './rows.ts'
import type { Finding, Fix } from './types.ts'

const SAMPLE_CALLS = 1000
const SAMPLED_SERVICES = 3

/** The attribute to set, and the words that other names for it tend to be made of. */
const LABELS: Record<ExpectedLabel, { name: string; attribute: string; value: string; alike: RegExp }> = {
  tenant: {
    name: 'tenant',
    attribute: 'tenant_id',
    value: 'tenantId',
    alike: /(^|\.)(tenant|customer|org|organi[sz]ation|account|company|workspace|client)(\.(id|name|slug))?$/,
  },
  business_type: {
    name: 'business type',
    attribute: 'business_type',
    value: "'refund'",
    alike: /(^|\.)(business|workflow|feature|use\.?case|scenario|product)(\.(type|kind|name))?$/,
  },
  agent: {
    name: 'agent',
    attribute: 'gen_ai.agent.name',
    value: "'triage'",
    alike: /(^|\.)(agent|assistant|bot)(\.(id|name|role))?$/,
  },
}

export function without(rows: QualityRow[], label: ExpectedLabel): QualityRow[] {
  return rows.filter((row) => row.outcome === 'billed' && row[`no_${label}`] === 1)
}

export async function unattributedCost(context: QueryContext, rows: QualityRow[]): Promise<Finding[]> {
  const allCost = usdOf(rows)
  const missing = EXPECTED_LABELS.filter((label) => without(rows, label).length > 0)
  return Promise.all(
    missing.map(async (label): Promise<Finding> => {
      const group = without(rows, label)
      const [cost, seen] = [usdOf(group), sightings(group)]
      const share = allCost === '0' ? shareOf(seen.calls, countOf(rows, 'calls')) : shareOf(cost, allCost)
      const { name, attribute, value } = LABELS[label]
      const orphans = countOf(orphansOf(group), 'calls')
      const lost =
        orphans === 0 ? '' : ` For ${displayCount(orphans)} of them, a span above is missing and may hold it.`
      const amount = cost === '0' ? '' : `${displayUsd(cost)} (${displayPercent(share)} of the cost) in `
      return {
        kind: 'unattributed',
        severity: 'warning',
        subject: label,
        title: `Calls with no ${name}`,
        detail: `Reports show ${amount}${plural(seen.calls, 'call')} as unattributed. A call takes the label from any span above it.${lost}`,
        at_stake_usd: cost,
        share,
        ...seen,
        fixes: [
          ...(await mappingFix(context, label, group)),
          codeFix('Set it on the root span of each run', `span.setAttribute('${attribute}', ${value})`),
        ],
      }
    }),
  )
}

/** Looks in a sample of the calls for an attribute that already holds the label under another name. */
async function mappingFix({ db, settings }: QueryContext, label: ExpectedLabel, rows: QualityRow[]): Promise<Fix[]> {
  const samples = groupsOf(rows, 'service')
    .slice(0, SAMPLED_SERVICES)
    .map((own) =>
      db
        .selectFrom('step_rows as source')
        .select(sql<string[]>`mapKeys(tags)`.as('keys'))
        .where('metered', '=', 1)
        .where(within([rangeOfDay(sightings(own).last_day as string, settings.timezone)]))
        .where('service', '=', own[0].service)
        .where('outcome', '=', 'billed')
        .where(label, '=', '')
        .limit(SAMPLE_CALLS),
    )
    .map((limited) => db.selectFrom(limited.as('limited')).select('keys'))
  const tags = await db
    .selectFrom(samples.reduce((union, sample) => union.unionAll(sample)).as('sample'))
    .select(sql<string>`arrayJoin(keys)`.as('key'))
    .groupBy('key')
    .orderBy(sql`count() DESC, key`)
    .execute()
  const mapped = settings.labels[label]
  const dotted = (key: string): string =>
    key
      .replace(/([a-z])([A-Z])/g, '$1.$2')
      .replace(/[-_ ]/g, '.')
      .toLowerCase()
  const found = tags.find(({ key }) => LABELS[label].alike.test(dotted(key)))?.key
  if (found === undefined) return []
  const title = `If their attribute ${found} is the ${LABELS[label].name}, say so in the settings`
  return [settingsFix(title, 'labels:', `  ${label}: [${[...mapped, found].map(quoted).join(', ')}]`)]
}
