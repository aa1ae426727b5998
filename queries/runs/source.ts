import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Range } from '../../schema/calendar.ts'
import { within } from '../../schema/kysely.ts'
import { from, over, type Rows } from '../../schema/rows.ts'
import { covering, findLongRuns, joined, wholeRuns } from '../../schema/whole-runs.ts'
import type { QueryContext } from '../context.ts'
import { type Day, readDays } from '../days.ts'
import { type Filter, filtersSql } from '../filters.ts'

/** Where the runs that start in a range are read from. */
export interface RunPlan {
  range: Range
  rolled: Day[]
  /** Whole days that are read from their steps. */
  live: Day[]
  /** When the steps of the runs that cross days start. */
  long: Range[]
  /** Those runs are read from their steps too, since the rollups may hold only a part of them. */
  longIsLive: boolean
  /** Days whose spans have expired. Their runs have no names left, so they are left out. */
  expired: Day[]
}

export async function planRuns({ db, tenant }: QueryContext, range: Range): Promise<RunPlan> {
  const [days, long] = await Promise.all([readDays(db, range), findLongRuns(db, range)])
  // A rollup row is a whole run, which may hold the steps of other tenants.
  const rolled = days.filter(({ state }) => state === 'rolled' && tenant === null)
  const expired = days.filter(({ state }) => state === 'frozen')
  const live = days.filter((day) => !rolled.includes(day) && !expired.includes(day))
  const outgrown = rolled.some(({ day, version }) => (long.versions.get(day) ?? 0) > version)
  return { range, rolled, live, long: long.ranges, longIsLive: live.length > 0 || outgrown, expired }
}

/** The rows of a versioned table that these days point at. */
export function currentRows(days: readonly Day[]): RawBuilder<SqlBool> {
  if (days.length === 0) return sql`0`
  const [starts, versions] = [sql.join(days.map((day) => day.from)), sql.join(days.map((day) => day.version))]
  // A condition for each day would take longer to plan than the rows take to read.
  const dayStart = sql`roundDown(toUInt64(toUnixTimestamp64Milli(source.start_time)), [${starts}])`
  return sql`(source.version IN (${versions}) AND ${within(joined(days))}
    AND source.version = transform(${dayStart}, [${starts}], [${versions}], 0))`
}

/**
 * A row for each whole run of a plan, as a query that has selected nothing yet. A run matches the filters when one
 * of its steps matches them all.
 */
export function runsOf(
  { db }: QueryContext,
  plan: RunPlan,
  columns: readonly string[],
  { where, timezone }: { where: readonly Filter[]; timezone: string },
): Rows {
  const parts: Rows[] = []
  if (plan.longIsLive || plan.rolled.length === 0) parts.push(wholeRuns(db, joined(plan.live), plan.long, plan.range))
  if (plan.rolled.length > 0) {
    const rolled = from(db, 'run_rollup')
      .where(currentRows(plan.rolled))
      .where(within([plan.range]))
    parts.push(plan.longIsLive ? rolled.where('long_run', '=', 0) : rolled)
  }
  const runs = over(
    db,
    parts.map((part) => part.select(columns)).reduce((union, part) => union.unionAll(part)),
  )
  if (where.length === 0) return runs
  const matching = db
    .selectFrom('steps as source')
    .select(sql`cityHash64(source.agent_run_id)`.as('key'))
    .where(within(covering([...plan.rolled, ...plan.live, ...plan.long])))
    .where(filtersSql(where, timezone))
  return runs.where(sql<SqlBool>`source.run_key IN ${matching}`)
}
