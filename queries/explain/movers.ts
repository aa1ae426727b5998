import { type SqlBool, sql } from 'kysely'
import { parseUsd } from '../../pricing/money.ts'
import { dayOf, instantOf, isoTime, startOf, wallClock } from '../../schema/calendar.ts'
import { type Dimension, isTimeDimension, type TimeDimension } from '../../schema/dimensions.ts'
import type { QueryContext } from '../context.ts'
import { costSql } from '../cost-sql.ts'
import { parseInstant } from '../period.ts'
import { sumCost } from '../sum-cost.ts'
import { size, whole } from './exact.ts'
import { both, LINE_LABELS, type Line, type Pair, pairBy, type Scope, totals } from './lines.ts'

/** One value's cost in both periods, in picodollars. A missing label is ''. */
export interface Move extends Pair<bigint> {
  dimension: Dimension
  value: string
}

/** The values whose cost changed, by the size of the change. */
export async function rankMoves(
  context: QueryContext,
  scopes: Pair<Scope>,
  lines: Promise<Pair<Line[]>>,
  dimension: Dimension,
  limit: number,
): Promise<Move[]> {
  const label = LINE_LABELS.find((name) => name === dimension)
  let moves: Move[]
  if (label !== undefined) {
    moves = [...pairBy(await lines, (line) => line[label])].map(([value, own]) => ({
      dimension,
      value,
      ...totals(own, (line) => whole(line.cost)),
    }))
  } else if (isTimeDimension(dimension)) {
    moves = await movesInTime(context, scopes, dimension)
  } else {
    return rankInWarehouse(context, scopes, dimension, limit)
  }
  return moves
    .filter(({ before, after }) => before !== after)
    .sort((a, b) => Number(size(b.after - b.before) - size(a.after - a.before)) || (a.value < b.value ? -1 : 1))
    .slice(0, limit)
}

/** For dimensions that can have millions of values. */
async function rankInWarehouse(
  context: QueryContext,
  scopes: Pair<Scope>,
  dimension: Dimension,
  limit: number,
): Promise<Move[]> {
  const { db } = context
  const costs = await both(scopes, (scope) => costSql(context, { ...scope, by: [dimension] }, {}))
  const sides = [costs.before, costs.after].flatMap((side, isAfter) =>
    side === null
      ? []
      : db
          .selectFrom(side.as('costs'))
          .select([sql`d0`.as('value'), sql`cost_usd`.as('cost'), sql`${isAfter}`.as('is_after')]),
  )
  if (sides.length === 0) return []
  const rows = await db
    .selectFrom(sides.reduce((union, side) => union.unionAll(side)).as('sides'))
    .select(sql<string>`sides.value`.as('value'))
    .select([sql<string>`sumIf(cost, NOT is_after)`.as('before'), sql<string>`sumIf(cost, is_after)`.as('after')])
    .groupBy('value')
    .having(sql<SqlBool>`before != after`)
    .orderBy(sql`abs(after - before)`, 'desc')
    .orderBy('value')
    .limit(limit)
    .execute()
  return rows.map(({ value, before, after }) => ({
    dimension,
    value,
    before: parseUsd(before),
    after: parseUsd(after),
  }))
}

/** Each hour, day, week or month against the one at the same place in the earlier period. */
async function movesInTime(context: QueryContext, scopes: Pair<Scope>, unit: TimeDimension): Promise<Move[]> {
  const { timezone } = scopes.after
  const rows = await both(scopes, (scope) => sumCost(context, { ...scope, by: [unit] }))
  const firstOf = (side: keyof typeof scopes): ReturnType<typeof startOf> =>
    startOf(wallClock(scopes[side].range.from, timezone), unit)
  const moves = new Map<number, Move>()
  for (const side of ['after', 'before'] as const) {
    for (const row of rows[side]) {
      const name = row[unit] as string
      const place = wallClock(parseInstant(name, timezone), timezone).diff(firstOf(side), unit)
      const start = instantOf(firstOf('after').add(place, unit), timezone)
      const value = side === 'after' ? name : unit === 'hour' ? isoTime(start) : dayOf(start, timezone)
      const move = moves.get(place) ?? { dimension: unit, value, before: 0n, after: 0n }
      move[side] += parseUsd(row.cost_usd)
      moves.set(place, move)
    }
  }
  return [...moves.values()]
}
