import type { QueryContext } from '../../queries/context.ts'
import { basisDays, expectedCost } from '../../queries/forecast.ts'
import { bucketOf, rangeOfDay } from '../../schema/calendar.ts'
import { type Budget, dailyCosts } from './budget.ts'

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
  const { timezone } = context.settings
  const basis = await basisDays(context)
  if (basis[0] === undefined) return null
  const range = { from: rangeOfDay(basis[0], timezone).from, to: bucketOf('day', context.now, timezone).from }
  const costs = await dailyCosts(context, budget, tenants, range)
  return (tenant: string): bigint =>
    expectedCost(
      context,
      basis.map((day) => costs.get(tenant)?.get(day) ?? 0n),
      end,
    )
}
