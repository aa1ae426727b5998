import { divideRounded, formatUsd, parseUsd, sumOf } from '../pricing/money.ts'
import { bucketOf, dayOf, rangeOfDay, wallClock } from '../schema/calendar.ts'
import type { Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import { dataExtent } from './extent.ts'
import type { Filter } from './filters.ts'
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

/** This month's cost so far, and what the rest of it is expected to cost. */
export async function forecastMonth(context: QueryContext, where: readonly Filter[]): Promise<Forecast> {
  const { timezone } = context.settings
  const month = bucketOf('month', context.now, timezone)
  const range = { from: Math.min(month.from, rangeOfDay(dayAt(context, -WEEK), timezone).from), to: month.to }
  const [rows, basis] = await Promise.all([
    sumCost(context, { by: ['day'], where, range, timezone }),
    basisDays(context),
  ])
  const costs = new Map(rows.map((row) => [row.day ?? '', parseUsd(row.cost_usd)]))
  const name = dayAt(context, 0).slice(0, 'YYYY-MM'.length)
  const spent = sumOf([...costs].map(([day, cost]) => (day.startsWith(name) ? cost : 0n)))
  const past = basis.map((day) => costs.get(day) ?? 0n)
  return {
    month: name,
    spent_usd: formatUsd(spent),
    forecast_usd: past.length === 0 ? null : formatUsd(spent + expectedCost(context, past, month.to)),
    basis_days: basis.length,
  }
}

/** The last seven whole days, in order. The first day with data is left out, as it is rarely a whole one. */
export async function basisDays(context: QueryContext): Promise<string[]> {
  const firstDay = dayOf((await dataExtent(context))?.from ?? context.now, context.settings.timezone)
  return Array.from({ length: WEEK }, (_, index) => dayAt(context, index - WEEK)).filter((day) => day > firstDay)
}

/**
 * From now until the midnight `end`, given what the basis days cost. Each day costs what the same weekday last did:
 * that keeps quiet weekends quiet, and follows a lasting change within a week. With less than a week, their mean.
 */
export function expectedCost(
  { now, settings: { timezone } }: QueryContext,
  past: readonly bigint[],
  end: number,
): bigint {
  const mean = divideRounded(sumOf(past), BigInt(past.length))
  const expected = (offset: number): bigint => (past.length === WEEK ? (past[offset % WEEK] as bigint) : mean)
  const today = bucketOf('day', now, timezone)
  let rest = divideRounded(expected(0) * BigInt(today.to - now), BigInt(today.to - today.from))
  const daysLeft = wallClock(end, timezone).diff(wallClock(now, timezone).startOf('day'), 'day')
  for (let offset = 1; offset < daysLeft; offset++) rest += expected(offset)
  return rest
}

function dayAt({ now, settings }: QueryContext, offset: number): string {
  return wallClock(now, settings.timezone).add(offset, 'day').format('YYYY-MM-DD')
}
