import type { Settings } from '../../config/settings.ts'
import { parseUsd } from '../../pricing/money.ts'
import type { QueryContext } from '../../queries/context.ts'
import { type Filter, parseFilters } from '../../queries/filters.ts'
import { sumCost } from '../../queries/sum-cost.ts'
import type { Range } from '../../schema/calendar.ts'

export type Budget = Settings['budgets'][number]

/** What a budget has spent: one for each tenant that has any cost, or one in all. */
export interface Spend {
  /** '' when the budget is not one tenant's. */
  tenant: string
  spent: bigint
  unpricedCalls: number
}

const MAX_NAMED_TENANTS = 500

/** A viewer who is bound to a tenant sees only the budgets that are that tenant's own. */
export function visibleBudgets({ settings, tenant }: QueryContext): Budget[] {
  return settings.budgets.filter((budget) => tenant === null || budget.per_tenant || ownerOf(budget) === tenant)
}

/** The one tenant that its filters name, or ''. */
function ownerOf(budget: Budget): string {
  const named = parseFilters(budget.where).find(({ dimension, negated }) => dimension === 'tenant' && !negated)
  return named?.values.length === 1 ? (named.values[0] as string) : ''
}

function filtersOf(budget: Budget, tenants?: readonly string[]): Filter[] {
  const filters = parseFilters(budget.where)
  if (!budget.per_tenant) return filters
  const few = tenants !== undefined && tenants.length <= MAX_NAMED_TENANTS
  return [...filters, { dimension: 'tenant', values: few ? [...tenants] : [''], negated: !few }]
}

/** For at least these tenants, the cost of each day that has any. */
export async function dailyCosts(
  context: QueryContext,
  budget: Budget,
  tenants: readonly string[],
  range: Range,
): Promise<Map<string, Map<string, bigint>>> {
  const by = budget.per_tenant ? (['day', 'tenant'] as const) : (['day'] as const)
  const where = filtersOf(budget, tenants)
  const owner = ownerOf(budget)
  const costs = new Map<string, Map<string, bigint>>()
  for (const row of await sumCost(context, { by, where, range, timezone: context.settings.timezone })) {
    const tenant = row.tenant ?? owner
    costs.set(tenant, (costs.get(tenant) ?? new Map()).set(row.day, parseUsd(row.cost_usd)))
  }
  return costs
}

/** Dearest first. */
export async function spendOf(context: QueryContext, budget: Budget, range: Range, limit?: number): Promise<Spend[]> {
  const by = budget.per_tenant ? (['tenant'] as const) : []
  const rows = await sumCost(context, {
    by,
    where: filtersOf(budget),
    range,
    limit,
    timezone: context.settings.timezone,
  })
  const owner = ownerOf(budget)
  if (rows.length === 0 && !budget.per_tenant) return [{ tenant: owner, spent: 0n, unpricedCalls: 0 }]
  return rows.map((row) => ({
    tenant: row.tenant ?? owner,
    spent: parseUsd(row.cost_usd),
    unpricedCalls: row.unpriced_calls,
  }))
}

/** Finds the highest threshold that an amount has reached. */
export function thresholdFinder({ amount_usd, thresholds }: Budget): (spent: bigint) => string | undefined {
  const hundred = parseUsd(100)
  const marks = thresholds
    .map((percent) => ({ percent, scaled: parseUsd(amount_usd) * parseUsd(percent) }))
    .sort((a, b) => Number(b.scaled - a.scaled))
  return (spent: bigint): string | undefined => marks.find(({ scaled }) => spent * hundred >= scaled)?.percent
}
