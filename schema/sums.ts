import { type AliasedRawBuilder, sql } from 'kysely'
import { SUMMED_MEASURES } from './measures.ts'

/*
 * Aggregates over a table that is aliased `source`. The rollup is written with these and reports are computed
 * with them, which is why the two agree.
 */

export type Selected = AliasedRawBuilder<unknown, string>

export const SUMS: readonly Selected[] = SUMMED_MEASURES.map((name) => sql`sum(${sql.ref(`source.${name}`)})`.as(name))

export const USAGE_PARTS_SUM: Selected = sql`sumMap(source.usage_parts)`.as('usage_parts')

export const RUNS_OF_STEPS: Selected = sql`uniqExact(source.run_key)`.as('runs')

/** From billed steps: the runs that lie within one day as a count, and the others as a list. */
export const RUN_SETS: readonly Selected[] = [
  sql`uniqExactIf(source.run_key, source.long_run = 0)`.as('short_runs'),
  sql`groupUniqArrayIf(source.run_key, source.long_run)`.as('long_runs'),
]

/** From rows with `RUN_SETS`, no two of which may share a day. */
export const DISTINCT_RUNS: Selected = sql`sum(source.short_runs) + uniqExactArray(source.long_runs)`.as('runs')
