import { dayOf } from '../schema/calendar.ts'
import type { QueryContext } from './context.ts'
import { dataExtent } from './extent.ts'

/** For an empty answer: the first and last days that do hold data, or `null` when none does. */
export async function dataDays(
  context: QueryContext,
  timezone: string,
): Promise<{ first: string; last: string } | null> {
  const extent = await dataExtent(context)
  return extent && { first: dayOf(extent.from, timezone), last: dayOf(extent.to - 1, timezone) }
}
