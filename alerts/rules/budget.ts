import { UserError } from '../../config/errors.ts'
import { formatUsd } from '../../pricing/money.ts'
import type { QueryContext } from '../../queries/context.ts'
import { bucketOf, dayOf, type Range, rangeOfDay } from '../../schema/calendar.ts'
import { displayUsd } from '../../text/money.ts'
import { displayPercent } from '../../text/words.ts'
import { type Budget, dailyCosts, spendOf, thresholdFinder } from '../budgets/budget.ts'
import { type Finding, idOf, liveSince } from '../finding.ts'
import { unfired } from '../store.ts'

const MAX_TENANTS_IN_HISTORY = 500

/** The thresholds that were reached by live spans, and not by history alone. */
export async function liveCrossings(context: QueryContext, budget: Budget): Promise<Finding[]> {
  const since = liveSince(context)
  const reached = thresholdFinder(budget)
  const findings: Finding[] = []
  for (const period of periodsOf(context, budget, { from: since, to: context.now + 1 })) {
    const crossed = (await spendOf(context, budget, period)).flatMap(({ tenant, spent }) => {
      const threshold = reached(spent)
      return threshold ? crossing(context, budget, period, { tenant, spent, threshold, at_ms: context.now }) : []
    })
    const open = await unfired(context.db, crossed)
    const earlier =
      open.length > 0 && period.from < since ? await spendOf(context, budget, { ...period, to: since }) : []
    const reachedEarlier = new Map(earlier.map(({ tenant, spent }) => [tenant, reached(spent)]))
    for (const finding of open) if (reachedEarlier.get(finding.tenant) !== finding.threshold) findings.push(finding)
  }
  return findings
}

/** The day on which each threshold was reached, in the periods that touch the range. */
export async function pastCrossings(context: QueryContext, budget: Budget, range: Range): Promise<Finding[]> {
  const { timezone } = context.settings
  const reached = thresholdFinder(budget)
  const periods = periodsOf(context, budget, range)
  if (periods[0] === undefined) return []
  const whole = { from: periods[0].from, to: (periods.at(-1) as Range).to }
  const dearest = budget.per_tenant ? await spendOf(context, budget, whole, MAX_TENANTS_IN_HISTORY) : []
  const tenants = dearest.filter(({ spent }) => reached(spent) !== undefined).map(({ tenant }) => tenant)
  if (budget.per_tenant && tenants.length === 0) return []

  const costs = await dailyCosts(context, budget, tenants, whole)
  const days = [...new Set([...costs.values()].flatMap((own) => [...own.keys()]))]
    .sort()
    .map((day) => ({ day, at_ms: rangeOfDay(day, timezone).from }))
  return periods.flatMap((period) =>
    [...costs].flatMap(([tenant, own]) => {
      let spent = 0n
      return days.flatMap(({ day, at_ms }) => {
        if (at_ms < period.from || at_ms >= period.to) return []
        const before = reached(spent)
        spent += own.get(day) ?? 0n
        const threshold = reached(spent)
        if (threshold === undefined || threshold === before) return []
        return crossing(context, budget, period, { tenant, spent, threshold, at_ms })
      })
    }),
  )
}

/** A budget on a label whose spans have expired cannot be summed. Its progress says so. */
export function noneIfUnanswerable(error: unknown): Finding[] {
  if (error instanceof UserError && error.fault === 'invalid') return []
  throw error
}

function periodsOf({ settings }: QueryContext, budget: Budget, range: Range): Range[] {
  const periods: Range[] = []
  for (let at = range.from; at < range.to; at = (periods.at(-1) as Range).to) {
    periods.push(bucketOf(budget.period, at, settings.timezone))
  }
  return periods
}

function crossing(
  { settings }: QueryContext,
  { name, amount_usd, period: unit, per_tenant }: Budget,
  period: Range,
  { tenant, spent, threshold, at_ms }: Pick<Finding, 'tenant' | 'threshold' | 'at_ms'> & { spent: bigint },
): Finding {
  const value = formatUsd(spent)
  const firstDay = dayOf(period.from, settings.timezone)
  const when = unit === 'month' ? firstDay.slice(0, 7) : `the week of ${firstDay}`
  const used = `${displayUsd(value)} of ${displayUsd(amount_usd)} (${displayPercent(Number(value) / Number(amount_usd))})`
  return {
    id: idOf('budget', name, amount_usd, when, tenant, threshold),
    rule: 'budget',
    at_ms,
    tenant,
    run: '',
    subject: name,
    summary: `${per_tenant ? `${tenant} reached` : 'Spend reached'} ${threshold}% of the budget "${name}" for ${when}: ${used}.`,
    value,
    threshold,
  }
}
