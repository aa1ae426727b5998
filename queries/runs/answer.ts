import { formatUsd } from '../../pricing/money.ts'
import { isoTime } from '../../schema/calendar.ts'
import type { Usd } from '../../schema/measures.ts'
import type { QueryContext } from '../context.ts'
import { dataDays } from '../data-days.ts'
import type { Period } from '../period.ts'
import type { RunPlan } from './source.ts'

/** What every answer about the runs of a period begins with. */
export interface PeriodAnswer {
  from: string
  to: string
  timezone: string
  /** Days of the period whose spans have expired, and whose runs are therefore left out. */
  expired_days: number
  /** Only in an empty answer: the first and last days that do hold data, or `null` when none does. */
  data_days?: { first: string; last: string } | null
}

export async function periodAnswer(
  context: QueryContext,
  { from, to, timezone }: Period,
  plan: RunPlan,
  isEmpty: boolean,
): Promise<PeriodAnswer> {
  const answer = { from: isoTime(from), to: isoTime(to), timezone, expired_days: plan.expired.length }
  return isEmpty ? { ...answer, data_days: await dataDays(context, timezone) } : answer
}

/** Picodollars come from SQL as text, as they can pass 2^53. */
export function usdOf(picodollars: string): Usd {
  return formatUsd(BigInt(picodollars))
}
