import { divideRounded, formatUsd, parseUsd } from '../pricing/money.ts'
import { dayOf, rangeOfDay, wallClock } from '../schema/calendar.ts'
import type { Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import { dataExtent } from './extent.ts'
import { bucketOf, type Filter } from './filters.ts'
import { sumCost } from './sum-cost.ts'

const WEEK = 7

export interface Forecast {
  /** 2026-09 */
  month: string
  spent_usd: Usd
  /** `null` until there is a whole day to go by. */
  forecast_usd: Usd | null
  /** How many whole days it goes by. */
  basis_days: number
}

/**
 * This month's cost so far, and each day left at what the same weekday last cost: that keeps quiet weekends quiet,
 * and follows a lasting change within a week. With less than a week of history, at the mean of the days there are.
 */
export async function forecastMonth(context: QueryContext, where: readonly Filter[]): Promise<Forecast> {
  const { now } = context
  const { timezone } = context.settings
  const month = bucketOf('month', now, timezone)
  const dayAt = (offset: number): string => wallClock(now, timezone).add(offset, 'day').format('YYYY-MM-DD')
  const range = { from: Math.min(month.from, rangeOfDay(dayAt(-WEEK), timezone).from), to: month.to }
  const [rows, extent] = await Promise.all([
    sumCost(context, { by: ['day'], where, range, timezone }),
    dataExtent(context),
  ])
  const costs = new Map(rows.map((row) => [row.day ?? '', parseUsd(row.cost_usd)]))
  const name = dayAt(0).slice(0, 'YYYY-MM'.length)
  const spent = sumOf([...costs].map(([day, cost]) => (day.startsWith(name) ? cost : 0n)))

  // The first day with data is rarely a whole one.
  const firstDay = dayOf(extent?.from ?? now, timezone)
  const basis = Array.from({ length: WEEK }, (_, index) => dayAt(index - WEEK))
    .filter((day) => day > firstDay)
    .map((day) => costs.get(day) ?? 0n)
  const known = { month: name, spent_usd: formatUsd(spent), basis_days: basis.length }
  if (basis.length === 0) return { ...known, forecast_usd: null }

  const expected = (offset: number): bigint =>
    basis.length === WEEK ? (basis[offset % WEEK] as bigint) : divideRounded(sumOf(basis), BigInt(basis.length))
  const today = bucketOf('day', now, timezone)
  let rest = divideRounded(expected(0) * BigInt(today.to - now), BigInt(today.to - today.from))
  for (let offset = 1; dayAt(offset).startsWith(name); offset++) rest += expected(offset)
  return { ...known, forecast_usd: formatUsd(spent + rest) }
}

function sumOf(amounts: bigint[]): bigint {
  return amounts.reduce((sum, amount) => sum + amount, 0n)
}
