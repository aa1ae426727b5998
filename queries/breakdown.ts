import { Readable } from 'node:stream'
import { type AliasedRawBuilder, sql } from 'kysely'
import type { Dimension } from '../config/dimensions.ts'
import type { Measures, Usd } from '../schema/measures.ts'
import { bucketsOf, naturalUnit } from './buckets.ts'
import type { QueryContext } from './context.ts'
import { type CostSql, costSql, keysOf } from './cost-sql.ts'
import type { Filter } from './filters.ts'
import type { Period } from './period.ts'
import type { CostQuestion } from './plan.ts'
import { NO_COST, sumCostAndRuns } from './sum-cost.ts'

export interface BreakdownRequest {
  by: Dimension[]
  where: Filter[]
  period: Period
  limit: number
}

export const MEASURE_NAMES = Object.keys(NO_COST) as (keyof Measures)[]

type Values = (string | null)[]

export interface BreakdownRow extends Measures {
  /** In the order of `by`. */
  values: Values
  previous_cost_usd: Usd
  /** The shape of its cost over the period so far. For drawing only, so not exact. */
  sparkline: number[]
}

export interface Breakdown {
  by: string[]
  total: Measures
  rows: BreakdownRow[]
  /** There are cheaper rows beyond the limit. */
  more: boolean
}

/** The rows of a cost table, dearest first, each with its history. */
export async function costBreakdown(
  context: QueryContext,
  { by, where, period, limit }: BreakdownRequest,
): Promise<Breakdown> {
  const question = { by, where, range: period, timezone: period.timezone }
  const [{ total, rows }, previous, sparklines] = await Promise.all([
    sumCostAndRuns(context, { ...question, limit: limit + 1 }),
    previousCosts(context, question, period, limit),
    sparklinesOf(context, question, period, limit),
  ])
  const listed = new Map<string, Measures>()
  for (const row of rows.slice(0, limit)) {
    const measures = Object.fromEntries(MEASURE_NAMES.map((name) => [name, row[name]]))
    listed.set(JSON.stringify(by.map((dimension) => row[dimension])), measures as Measures)
  }
  // A branch's earlier cost includes its paths that have since ended, so those are rows too.
  if (by.join() === 'business_path') {
    for (const key of previous.keys()) if (!listed.has(key) && listed.size < limit) listed.set(key, NO_COST)
  }
  return {
    by,
    total,
    rows: [...listed].map(([key, measures]) => ({
      values: JSON.parse(key),
      ...measures,
      previous_cost_usd: previous.get(key) ?? '0',
      sparkline: sparklines.get(key) ?? [],
    })),
    more: rows.length > limit,
  }
}

/** Every row's values and then its measures, in bounded memory. A question that cannot be answered fails at once. */
export async function streamBreakdown(
  context: QueryContext,
  { by, where, period }: Omit<BreakdownRequest, 'limit'>,
): Promise<Readable> {
  const question = { by, where, range: period, timezone: period.timezone }
  const sums = await costSql(context, question, { runs: true })
  const columns = [...by.map((_, index) => `d${index}`), ...MEASURE_NAMES]
  const rows = Readable.from(sums === null ? [] : dearestFirst(sums, question).stream())
  return rows.map((row) => columns.map((column) => row[column]))
}

function dearestFirst(sums: CostSql, question: CostQuestion): CostSql {
  return sums.orderBy('cost_usd', 'desc').orderBy(sql.join(keysOf(question)))
}

function selectedKeys(question: CostQuestion): AliasedRawBuilder<unknown, `d${number}`>[] {
  return keysOf(question).map((key, index) => key.as(`d${index}`))
}

function keyOf(row: Record<string, unknown>, { by }: CostQuestion): string {
  return JSON.stringify(by.map((_, index) => row[`d${index}`] || null))
}

/** All of them, or when they are too many, those of the rows that are listed now. */
async function previousCosts(
  context: QueryContext,
  question: CostQuestion,
  period: Period,
  limit: number,
): Promise<Map<string, Usd>> {
  const before = await costSql(context, { ...question, range: period.previous }, {})
  if (before === null) return new Map()
  const keys = sql.join(keysOf(question))
  const costs = context.db
    .selectFrom(before.as('before'))
    .select([...selectedKeys(question), sql`cost_usd`.as('cost_usd')])
  const read = (query: typeof costs): Promise<Record<string, unknown>[]> =>
    query
      .orderBy(sql`cost_usd`, 'desc')
      .limit(limit + 1)
      .execute()
  let rows = await read(costs)
  const now = rows.length > limit ? await costSql(context, question, {}) : null
  if (now !== null) {
    const listed = dearestFirst(now, question).limit(limit).as('now')
    rows = await read(
      costs.orderBy(sql`(${keys}) IN ${context.db.selectFrom(listed).select(selectedKeys(question))}`, 'desc'),
    )
  }
  return new Map(rows.map((row) => [keyOf(row, question), row.cost_usd as Usd]))
}

async function sparklinesOf(
  context: QueryContext,
  question: CostQuestion,
  period: Period,
  limit: number,
): Promise<Map<string, number[]>> {
  const unit = naturalUnit(period)
  const sums = await costSql(context, { ...question, by: [...question.by, unit] }, {})
  if (sums === null) return new Map()
  const keys = sql.join(keysOf(question))
  const rows = await context.db
    .selectFrom(sums.as('sums'))
    .select(selectedKeys(question))
    .select([
      sql<string[]>`groupArray(${sql.ref(`d${question.by.length}`)})`.as('starts'),
      sql<number[]>`groupArray(toFloat32(cost_usd))`.as('costs'),
    ])
    .groupBy(keys)
    .orderBy(sql`sum(cost_usd) DESC, ${keys}`)
    .limit(limit)
    .execute()
  const { ranges, indexOf } = bucketsOf(period, unit)
  // A part of a day would look like a fall.
  const places = ranges.flatMap(({ from, to }, place) =>
    from >= period.from && to <= Math.min(period.to, context.now) ? place : [],
  )
  return new Map(
    rows.map((row) => {
      const costs = new Map(row.starts.map((start, index) => [indexOf(start), row.costs[index]]))
      return [keyOf(row, question), places.map((place) => costs.get(place) ?? 0)]
    }),
  )
}
