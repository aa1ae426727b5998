import { sql } from 'kysely'
import { PATH_SEPARATOR } from '../config/dimensions.ts'
import { within } from '../schema/kysely.ts'
import type { QueryContext } from './context.ts'
import { readDays } from './days.ts'
import { type Filter, filtersSql } from './filters.ts'
import type { Period } from './period.ts'

const MAX_BRANCHES = 10_000

/**
 * Distinct runs under each path that has longer paths beneath it. A run passes through several paths of a branch,
 * so their counts cannot be added up; and for the same reason there is no answer once the spans have expired.
 */
export async function branchRuns(
  { db }: QueryContext,
  { where, period }: { where: Filter[]; period: Period },
): Promise<{ branch: string; runs: number }[]> {
  if ((await readDays(db, period)).some(({ state }) => state === 'frozen')) return []
  const paths = db
    .selectFrom('billed_steps as source')
    .select([
      sql`splitByString(${PATH_SEPARATOR}, toString(source.business_path))`.as('parts'),
      sql`uniqExactState(source.run_key)`.as('run_set'),
    ])
    .where(within([period]))
    .where(filtersSql(where, period.timezone))
    .groupBy('source.business_path')
  const prefixes = sql<string>`arrayMap(depth -> arrayStringConcat(arraySlice(parts, 1, depth), ${PATH_SEPARATOR}), arrayEnumerate(parts))`
  return db
    .selectFrom(paths.as('paths'))
    .select([sql<string>`arrayJoin(${prefixes})`.as('branch'), sql<number>`uniqExactMerge(run_set)`.as('runs')])
    .groupBy('branch')
    .having(sql`max(length(arrayStringConcat(parts, ${PATH_SEPARATOR})))`, '>', sql`length(branch)`)
    .orderBy('runs', 'desc')
    .limit(MAX_BRANCHES)
    .execute()
}
