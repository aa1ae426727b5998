import { type SqlBool, sql } from 'kysely'
import { type Dimension, isTimeDimension, type TimeDimension } from '../../config/dimensions.ts'
import { abs, parseUsd } from '../../pricing/money.ts'
import { dayOf, instantOf, isoTime, startOf, wallClock } from '../../schema/calendar.ts'
import { dimensionSql } from '../filters.ts'
import { parseInstant } from '../period.ts'
import { sumCost } from '../sum-cost.ts'
import { whole } from './exact.ts'
import { LINE_LABELS, type Line, type Pair, pairBy, totals } from './lines.ts'
import { COST, type Source } from './source.ts'

/** One value's cost in both periods, in picodollars. A missing label is ''. */
export interface Move extends Pair<bigint> {
  dimension: Dimension
  value: string
}

/** The values whose cost changed, by the size of the change. */
export async function rankMoves(
  source: Source,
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
    moves = await movesInTime(source, dimension)
  } else {
    return rankInWarehouse(source, dimension, limit)
  }
  return moves
    .filter(({ before, after }) => before !== after)
    .sort((a, b) => Number(abs(b.after - b.before) - abs(a.after - a.before)) || (a.value < b.value ? -1 : 1))
    .slice(0, limit)
}

/** For dimensions that can have millions of values. */
async function rankInWarehouse(source: Source, dimension: Dimension, limit: number): Promise<Move[]> {
  const value = dimensionSql(dimension, source.period.timezone).as('value')
  const rows = ((await source
    .rows(source.plan([dimension]), [source.isAfter, value, COST.as('cost')])
    ?.select(['value', sql`sumIf(cost, NOT is_after)`.as('before'), sql`sumIf(cost, is_after)`.as('after')])
    .groupBy('value')
    .having(sql<SqlBool>`before != after`)
    .orderBy(sql`abs(after - before)`, 'desc')
    .orderBy('value')
    .limit(limit)
    .execute()) ?? []) as Record<'value' | 'before' | 'after', string>[]
  return rows.map(({ value, before, after }) => ({
    dimension,
    value,
    before: parseUsd(before),
    after: parseUsd(after),
  }))
}

/** Each hour, day, week or month against the one at the same place in the earlier period. */
async function movesInTime({ context, period, where }: Source, unit: TimeDimension): Promise<Move[]> {
  const { timezone } = period
  const ranges = { before: period.previous, after: period }
  const firstOf = (side: keyof typeof ranges): ReturnType<typeof startOf> =>
    startOf(wallClock(ranges[side].from, timezone), unit)
  const moves = new Map<number, Move>()
  for (const side of ['after', 'before'] as const) {
    for (const row of await sumCost(context, { by: [unit], where, range: ranges[side], timezone })) {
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
