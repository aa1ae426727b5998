import { divideRounded } from '../../pricing/money.ts'
import type { QueryContext } from '../../queries/context.ts'
import { dataExtent } from '../../queries/extent.ts'
import { bucketOf } from '../../queries/filters.ts'
import { dayOf, rangeOfDay, wallClock } from '../../schema/calendar.ts'
import { type Budget, dailyCosts } from './budget.ts'

const WEEK = 7

/**
 * What each tenant is expected to spend from now until `end`, by the method of the month-end forecast.
 * `null` until there is a whole day to go by.
 */
export async function costToCome(
  context: QueryContext,
  budget: Budget,
  tenants: readonly string[],
  end: number,
): Promise<((tenant: string) => bigint) | null> {
  const { now } = context
  const { timezone } = context.settings
  const dayAt = (offset: number): string => wallClock(now, timezone).add(offset, 'day').format('YYYY-MM-DD')
  const firstDay = dayOf((await dataExtent(context))?.from ?? now, timezone)
  const basis = Array.from({ length: WEEK }, (_, index) => dayAt(index - WEEK)).filter((day) => day > firstDay)
  if (basis[0] === undefined) return null

  const today = bucketOf('day', now, timezone)
  const costs = await dailyCosts(context, budget, tenants, {
    from: rangeOfDay(basis[0], timezone).from,
    to: today.from,
  })
  const daysLeft = wallClock(end, timezone).diff(wallClock(now, timezone).startOf('day'), 'day')
  return (tenant: string): bigint => {
    const past = basis.map((day) => costs.get(tenant)?.get(day) ?? 0n)
    const mean = divideRounded(
      past.reduce((sum, cost) => sum + cost),
      BigInt(past.length),
    )
    const expected = (offset: number): bigint => (past.length === WEEK ? (past[offset % WEEK] as bigint) : mean)
    let rest = divideRounded(expected(0) * BigInt(today.to - now), BigInt(today.to - today.from))
    for (let offset = 1; offset < daysLeft; offset++) rest += expected(offset)
    return rest
  }
}
