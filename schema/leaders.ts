import { type SqlBool, sql } from 'kysely'
import type { Database } from './kysely.ts'
import { COST_PARTS } from './measures.ts'
import type { Rollup, RollupJob } from './rollup.ts'
import { from, named, over, rowsOf } from './rows.ts'

const LEADERS_PER_DAY = 512
/** Fewer rows are summed sooner than their leaders are looked up. */
const CROWDED_ROWS = 2_000

/** In the grain of the tenant, the user or a tag, the other two are ''. */
const LABEL = 'concat(tenant, user, mapValues(tags)[1])'

/** What a day's pointer lists, among its grains, when that grain is best ranked by its leaders. */
export function crowded(grain: string): string {
  return `crowded ${grain}`
}

const COLUMNS = {
  labels: 'count()',
  keys: 'top.2',
  costs: 'arrayMap(cost -> -cost, top.1)',
  cutoff: `costs[${LEADERS_PER_DAY}]`,
  all_short_runs: 'sum(short_runs)',
  all_long_runs: 'groupArrayArray(arrayMap(run -> cityHash64(key, run), long_runs))',
}

/** Drawn from the cost rollup of the same version. */
export const LEADERS_ROLLUP: Rollup = {
  table: 'daily_leaders',
  async write(db: Database, { version }: RollupJob): Promise<string[]> {
    const rows = from(db, 'daily_rollup')
      .select(['version', 'day', 'grain', 'short_runs', 'long_runs'])
      .select(named({ key: `cityHash64(${LABEL})`, negated: `-(${COST_PARTS.join(' + ')})` }))
      .where('version', '=', version)
      .where(sql<SqlBool>`(grain IN ('tenant', 'user') OR startsWith(grain, 'tag.'))`)
    const days = over(db, rows)
      .select(['version', 'day', 'grain'])
      .select(named({ top: `groupArraySorted(${LEADERS_PER_DAY})((negated, key))`, ...COLUMNS }))
      .groupBy(['version', 'day', 'grain'])
    const columns = ['version', 'day', 'grain', ...Object.keys(COLUMNS)]
    const stored = over(db, days).select(columns)
    await sql`INSERT INTO daily_leaders (${sql.join(columns.map(sql.ref))}) ${stored}`.execute(db)

    const large = from(db, 'daily_leaders').where('version', '=', version).where('labels', '>', CROWDED_ROWS)
    return (await rowsOf<{ grain: string }>(large.select('grain').distinct())).map(({ grain }) => crowded(grain))
  },
}
