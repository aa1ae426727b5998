import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Database } from '../schema/kysely.ts'
import { crowded } from '../schema/leaders.ts'
import { from, named, over, rowsOf } from '../schema/rows.ts'
import { currentOn } from './days.ts'
import { dimensionSql } from './filters.ts'
import type { CostQuestion, Plan } from './plan.ts'

/** The few labels, of very many, that can be among the dearest. */
export interface Shortlist {
  /** Picks their rows of the rollup. */
  matches: RawBuilder<SqlBool>
  /** The sum of each label's distinct runs, over all labels. */
  runs: number
}

/**
 * A label costs at least what it did on the days when it was among the leaders, and on any other day at most that
 * day's cutoff. `null` when this does not narrow the question down, as when cost is spread evenly.
 */
export async function findShortlist(
  db: Database,
  { by, where, timezone }: CostQuestion,
  { rolled, stepRanges }: Plan,
  limit: number,
): Promise<Shortlist | null> {
  const [grain] = by
  if (grain === undefined || by.length > 1 || where.length > 0 || stepRanges.length > 0) return null
  if (!rolled.some((day) => day.grains.includes(crowded(grain)))) return null

  const period = from(db, 'daily_leaders')
    .select(
      named({
        leaders: 'sumMap(keys, costs, arrayMap(cost -> cost - cutoff, costs))',
        cutoffs: 'sum(cutoff)',
        runs: 'sum(all_short_runs) + uniqExactArray(all_long_runs)',
      }),
    )
    .select(sql`arrayReverseSort(leaders.2)[${limit}]`.as('last_place'))
    .where('grain', '=', grain)
    .where(currentOn(rolled))
  const keys = 'arrayFilter((key, lead) -> lead + cutoffs >= last_place, leaders.1, leaders.3)'
  const [found] = await rowsOf<{ runs: number; keys: string }>(
    over(db, period)
      .select(['runs', ...named({ keys: `arrayStringConcat(${keys}, ',')` })])
      .where(sql<SqlBool>`cutoffs < last_place`),
  )
  if (found === undefined) return null
  return { runs: found.runs, matches: sql`cityHash64(${dimensionSql(grain, timezone)}) IN (${sql.raw(found.keys)})` }
}
