import type { Catalogue } from '../../pricing/catalogue.ts'
import { createIdentifier } from '../../pricing/identify.ts'
import { isoTime } from '../../schema/calendar.ts'
import { EXPECTED_LABELS, type QualityRow } from '../../schema/quality-rollup.ts'
import type { QueryContext } from '../context.ts'
import { dataDays } from '../data-days.ts'
import type { Filter } from '../filters.ts'
import type { Period } from '../period.ts'
import { catalogueFacts } from '../prices.ts'
import { unattributedCost, without } from './label-findings.ts'
import { callsWithoutUsage, doubleCounting, missingCacheCounts } from './library-findings.ts'
import { missingParents, orphansOf } from './missing-parents.ts'
import { disputedCosts, type Identify, missingFees, unknownModels } from './price-findings.ts'
import { countOf, readQuality, usdOf } from './rows.ts'
import { oldCatalogue, unusedSettings } from './settings-findings.ts'
import { type Amount, type Finding, type QualityReport, SEVERITIES } from './types.ts'

/** A sender that puts an id in its model names would otherwise bury every other finding. */
const MAX_OF_A_KIND = 50

/** What is unpriced, unattributed or missing in a period, and how to fix it. */
export async function qualityReport(
  context: QueryContext,
  catalogue: Catalogue,
  { period, where }: { period: Period; where: readonly Filter[] },
): Promise<QualityReport> {
  const rows = await readQuality(context, period, where)
  const identifier = createIdentifier(catalogue, context.settings)
  const identify: Identify = (requestModel, provider) =>
    identifier({ requestModel, responseModel: '', provider, host: '' })
  const facts = catalogueFacts(catalogue, context.now)
  const [unattributed, unused] = await Promise.all([
    unattributedCost(context, rows),
    // A filter would leave most settings without calls.
    where.length === 0 && rows.length > 0 ? unusedSettings(context, rows, identify) : [],
  ])
  const all = [
    ...unknownModels(rows, identify),
    ...callsWithoutUsage(rows),
    ...missingFees(rows),
    ...missingParents(rows),
    ...unattributed,
    ...missingCacheCounts(rows),
    ...disputedCosts(rows),
    ...unused,
    ...doubleCounting(rows),
    ...oldCatalogue(facts),
  ]
  const findings = ranked(all)
  const removed = (outcome: QualityRow['outcome']): { spans: number; cost_usd: string } => {
    const own = rows.filter((row) => row.outcome === outcome)
    return { spans: countOf(own, 'spans'), cost_usd: usdOf(own, 'claimed_cost_usd') }
  }
  const unpriced = rows.filter(({ price_status }) => price_status === 'unknown_model' || price_status === 'no_usage')
  return {
    from: isoTime(period.from),
    to: isoTime(period.to),
    timezone: period.timezone,
    total: { ...amountOf(rows), unpriced_calls: countOf(unpriced, 'calls') },
    unattributed: Object.fromEntries(
      EXPECTED_LABELS.map((label) => [label, amountOf(without(rows, label))]),
    ) as QualityReport['unattributed'],
    missing_parent: amountOf(orphansOf(rows)),
    double_counting_removed: { wrapper: removed('wrapper'), duplicate: removed('duplicate') },
    catalogue: facts,
    findings,
    omitted_findings: all.length - findings.length,
    ...(rows.length === 0 && { data_days: await dataDays(context, period.timezone) }),
  }
}

function amountOf(rows: QualityRow[]): Amount {
  return { calls: countOf(rows, 'calls'), cost_usd: usdOf(rows) }
}

function ranked(findings: Finding[]): Finding[] {
  const seen = new Map<Finding['kind'], number>()
  return findings
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.share - a.share)
    .filter(({ kind }) => {
      const earlier = seen.get(kind) ?? 0
      seen.set(kind, earlier + 1)
      return earlier < MAX_OF_A_KIND
    })
}
