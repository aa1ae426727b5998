import Big from 'big.js'
import type { Dimension } from '../config/dimensions.ts'
import { UserError } from '../config/errors.ts'
import type { Settings } from '../config/settings.ts'
import { dayOf } from '../schema/calendar.ts'
import type { QueryContext } from './context.ts'
import type { CostReport, ReportRow } from './cost.ts'
import type { Filter } from './filters.ts'
import { naming, rowKey } from './report-rows.ts'
import { type Question, sumCost } from './sum-cost.ts'

/** How much of a currency one US dollar buys in a month (YYYY-MM). */
export interface ExchangeRate {
  month: string
  rate: string
}

export function findRate({ billing }: Settings, currency: string, month: string): string | null {
  return currency === 'USD' ? '1' : (billing.exchange_rates[currency]?.[month] ?? null)
}

export function missingRate(currency: string, month: string): UserError {
  return new UserError(
    `There is no ${currency} exchange rate for ${month}. In the settings, under billing.exchange_rates.${currency}, ` +
      `add "${month}:" with the ${currency} that one US dollar buys.`,
  )
}

export function monthOf(epochMs: number, timezone: string): string {
  return dayOf(epochMs, timezone).slice(0, 7)
}

/** Adds `cost` in another currency to the total and the rows. Nothing is rounded, so the rows still add up. */
export async function convertReport(
  context: QueryContext,
  question: Question<Dimension>,
  report: CostReport,
  currency: string,
): Promise<void> {
  const rates = new Map<string, string>()
  const convert = (usd: string, month: string): Big => {
    if (usd === '0') return new Big(0)
    const rate = findRate(context.settings, currency, month)
    if (rate === null) throw missingRate(currency, month)
    rates.set(month, rate)
    return new Big(usd).times(rate)
  }

  const { range, timezone } = question
  const firstMonth = monthOf(range.from, timezone)
  const oneRate = currency === 'USD' || firstMonth === monthOf(range.to - 1, timezone)
  const costsOf = async (rows: ReportRow[], by: readonly Dimension[], only: Filter[] = []): Promise<Big[]> => {
    if (oneRate) return rows.map((row) => convert(row.cost_usd, firstMonth))
    const monthly = { ...question, by: [...new Set([...by, 'month' as const])], where: [...question.where, ...only] }
    const costs = new Map<string, Big>()
    for (const row of await sumCost(context, monthly)) {
      const key = rowKey(row, by)
      costs.set(key, convert(row.cost_usd, String(row.month).slice(0, 7)).plus(costs.get(key) ?? 0))
    }
    return rows.map((row) => costs.get(rowKey(row, by)) ?? new Big(0))
  }

  const { rows, other } = report
  const costs = await costsOf(rows, question.by, naming(report))
  const shown = costs.reduce((sum, cost) => sum.plus(cost), new Big(0))
  const [total = shown] = other || rows.length === 0 ? await costsOf([report.total], []) : []
  for (const [index, row] of rows.entries()) row.cost = costs[index]?.toFixed()
  if (other) other.cost = total.minus(shown).toFixed()
  report.total = { ...report.total, cost: total.toFixed() }
  report.currency = currency
  report.exchange_rates = currency === 'USD' ? [] : [...rates].sort().map(([month, rate]) => ({ month, rate }))
}
