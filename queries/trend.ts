import { sql } from 'kysely'
import type { Dimension, TimeDimension } from '../config/dimensions.ts'
import { formatUsd, parseUsd } from '../pricing/money.ts'
import { isoTime } from '../schema/calendar.ts'
import type { Usd } from '../schema/measures.ts'
import { bucketsOf, naturalUnit } from './buckets.ts'
import type { QueryContext } from './context.ts'
import { costSql } from './cost-sql.ts'
import type { Filter } from './filters.ts'
import type { Period } from './period.ts'
import { type Ends, endsOf } from './period-facts.ts'
import { sumCost } from './sum-cost.ts'

export interface TrendRequest {
  by: Dimension
  unit?: TimeDimension | undefined
  where: Filter[]
  period: Period
  top: number
}

export interface Bucket {
  /** Cut to the period. */
  from: string
  to: string
  ends: Ends
  unfinished: boolean
  /** In the order of `values`. */
  costs_usd: Usd[]
  other_usd: Usd
  total_usd: Usd
}

export interface Trend {
  by: string
  unit: TimeDimension
  timezone: string
  values: (string | null)[]
  buckets: Bucket[]
}

/** Cost over time for the dearest values of a dimension, and for all the others as one. */
export async function costTrend(context: QueryContext, request: TrendRequest): Promise<Trend> {
  const { by, where, period, top, unit = naturalUnit(period) } = request
  const { timezone } = period
  const { ranges, indexOf } = bucketsOf(period, unit)
  const question = { where, range: period, timezone }
  const [dearest, sums] = await Promise.all([
    sumCost(context, { ...question, by: [by], limit: top }),
    costSql(context, { ...question, by: [by, unit] }, {}),
  ])
  const values = dearest.map((row) => row[by] ?? null)

  // Place 0 holds the others.
  const costs = ranges.map(() => ['0', ...values.map(() => '0')])
  if (sums !== null && values.length > 0) {
    const cells = await context.db
      .selectFrom(sums.as('sums'))
      .select([
        sql<number>`indexOf([${sql.join(values.map((value) => value ?? ''))}], toString(d0))`.as('place'),
        sql<string>`d1`.as('start'),
        sql<Usd>`sum(cost_usd)`.as('cost'),
      ])
      .groupBy(['place', 'start'])
      .execute()
    for (const { place, start, cost } of cells) costs[indexOf(start)]?.splice(place, 1, cost)
  }

  const buckets = ranges.map((whole, index) => {
    const range = { from: Math.max(whole.from, period.from), to: Math.min(whole.to, period.to) }
    const [other_usd = '0', ...costs_usd] = costs[index] ?? []
    return {
      from: isoTime(range.from),
      to: isoTime(range.to),
      ends: endsOf(range, timezone),
      unfinished: whole.from <= context.now && context.now < whole.to,
      costs_usd,
      other_usd,
      total_usd: formatUsd(costs_usd.reduce((sum, cost) => sum + parseUsd(cost), parseUsd(other_usd))),
    }
  })
  return { by, unit, timezone, values, buckets }
}
