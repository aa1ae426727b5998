import { UserError } from '../../config/errors.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import type { QueryContext } from '../../queries/context.ts'
import { bucketOf, isoTime, type Range } from '../../schema/calendar.ts'
import { type Budget, type Spend, spendOf, thresholdFinder, visibleBudgets } from './budget.ts'
import { costToCome } from './forecast.ts'

export const BUDGET_STATES = ['on_track', 'at_risk', 'over'] as const

interface BudgetLine {
  tenant: string | null
  spent_usd: string
  used: number
  forecast_usd: string | null
  threshold_reached: string | null
  state: (typeof BUDGET_STATES)[number]
  unpriced_calls: number
}

interface BudgetProgress extends Pick<Budget, 'name' | 'period' | 'amount_usd' | 'per_tenant' | 'thresholds'> {
  where: string[]
  from: string
  to: string
  lines: BudgetLine[]
  line_count: number
  over_count: number
  problem: string | null
}

/** Each budget in its current period, with its `limit` dearest tenants. */
export async function budgetProgress(context: QueryContext, limit: number): Promise<BudgetProgress[]> {
  const all: BudgetProgress[] = []
  for (const budget of visibleBudgets(context)) {
    const range = bucketOf(budget.period, context.now, context.settings.timezone)
    // The filters may name other tenants.
    const where = context.tenant === null ? budget.where : []
    const facts = { ...budget, where, from: isoTime(range.from), to: isoTime(range.to) }
    try {
      const spends = await spendOf(context, budget, range)
      const amount = parseUsd(budget.amount_usd)
      const lines = await linesOf(context, budget, range, spends.slice(0, limit))
      const over_count = spends.filter(({ spent }) => spent >= amount).length
      all.push({ ...facts, lines, line_count: spends.length, over_count, problem: null })
    } catch (error) {
      if (!(error instanceof UserError && error.fault === 'invalid')) throw error
      all.push({ ...facts, lines: [], line_count: 0, over_count: 0, problem: error.message })
    }
  }
  return all
}

async function linesOf(context: QueryContext, budget: Budget, range: Range, spends: Spend[]): Promise<BudgetLine[]> {
  const [amount, reached] = [parseUsd(budget.amount_usd), thresholdFinder(budget)]
  if (spends.length === 0) return []
  const tenants = spends.map(({ tenant }) => tenant)
  const toCome = await costToCome(context, budget, tenants, range.to)
  return spends.map(({ tenant, spent, unpricedCalls }) => {
    const forecast = toCome === null ? null : spent + toCome(tenant)
    return {
      tenant: tenant || null,
      spent_usd: formatUsd(spent),
      used: Number(spent) / Number(amount),
      forecast_usd: forecast === null ? null : formatUsd(forecast),
      threshold_reached: reached(spent) ?? null,
      state: spent >= amount ? 'over' : (forecast ?? spent) > amount ? 'at_risk' : 'on_track',
      unpriced_calls: unpricedCalls,
    }
  })
}
