import { type SqlBool, sql } from 'kysely'
import { MINUTE_MS, type Range } from './calendar.ts'
import { type Database, within } from './kysely.ts'
import { from, named, over, type Rows, rowsOf } from './rows.ts'
import { runFeatures, WORK_COLUMNS, WORK_FEATURES } from './run-features.ts'

const MAX_RANGES = 48
const SAMPLES_PER_DAY = 128
export const SAMPLE_COLUMNS = ['run_key', 'start_time', 'duration_ms', 'run_cost', ...WORK_FEATURES]

/** In order, with those that touch made one. */
export function joined(ranges: readonly Range[]): Range[] {
  const merged: Range[] = []
  for (const { from, to } of ranges.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1)
    if (last !== undefined && from <= last.to) last.to = Math.max(last.to, to)
    else merged.push({ from, to })
  }
  return merged
}

/** A few ranges that cover all of these. The narrowest gaps are closed first. */
export function covering(ranges: readonly Range[]): Range[] {
  const merged = joined(ranges)
  const gaps = merged.slice(1).map((next, index) => ({ from: (merged[index] as Range).to, to: next.from }))
  const open = gaps.sort((a, b) => b.to - b.from - (a.to - a.from)).slice(0, MAX_RANGES - 1)
  const edges = [merged[0]?.from, ...open.flatMap((gap) => [gap.from, gap.to]), merged.at(-1)?.to]
    .filter((edge) => edge !== undefined)
    .sort((a, b) => a - b)
  return edges.flatMap((edge, index) => (index % 2 === 0 ? [{ from: edge, to: edges[index + 1] as number }] : []))
}

/** The runs that cross days and touch a range. */
export interface LongRuns {
  /** When their steps start. */
  ranges: Range[]
  /** For each day on which some of them begin, the newest version of their steps. */
  versions: Map<string, number>
}

export async function findLongRuns(db: Database, range: Range): Promise<LongRuns> {
  const runs = from(db, 'step_rows')
    .select(named({ first_day: 'min(day)', newest: 'max(version)' }))
    .select(named({ minutes: 'groupUniqArray(toUnixTimestamp(toStartOfMinute(start_time)))' }))
    .where(sql<SqlBool>`long_run = 1`)
    .groupBy('agent_run_id')
    .having(sql<SqlBool>`max(${within([range])})`)
  const days = await rowsOf<{ first_day: string; version: number; seconds: number[] }>(
    over(db, runs)
      .select(['first_day', ...named({ version: 'max(newest)', seconds: 'groupUniqArrayArray(minutes)' })])
      .groupBy('first_day'),
  )
  const minutes = days.flatMap(({ seconds }) => seconds.map((second) => second * 1000))
  return {
    ranges: covering(minutes.map((minute) => ({ from: minute, to: minute + MINUTE_MS }))),
    versions: new Map(days.map(({ first_day, version }) => [first_day, version])),
  }
}

/** From steps: the runs of some whole days, and the long ones, that start in a range. */
export function wholeRuns(db: Database, days: readonly Range[], long: readonly Range[], range: Range): Rows {
  const which = sql<SqlBool>`(source.long_run = 0 AND ${within(days)} OR source.long_run = 1 AND ${within(long)})`
  return over(db, runFeatures(db, which)).where(within([range]))
}

/** From a query on runs that has selected nothing yet: a row for each agent of each, with `SAMPLE_COLUMNS` and `extra`. */
export function workOf(db: Database, runs: Rows, extra: Record<string, string> = {}): Rows {
  const kept = ['run_key', 'start_time', 'duration_ms']
  const added = { run_cost: 'arraySum(path_costs)', ...extra }
  const arrays = WORK_FEATURES.map((name) => sql`${sql.ref(`work.${name}`)} AS ${sql.ref(name)}`)
  const columns = sql.join([...kept, ...Object.keys(added), ...WORK_FEATURES].map(sql.ref))
  const crews = runs.select([...kept, ...named(added), ...WORK_COLUMNS])
  const work = sql`(SELECT ${columns} FROM ${crews} ARRAY JOIN ${sql.join(arrays)})`
  return db.selectFrom(work.as('source')) as unknown as Rows
}

/** From runs: the rows of `work_samples`. A run's key is a hash, so its order is random but repeatable. */
export function samplesOf(db: Database, runs: Rows, timezone: string): Rows {
  const draw = sql`row_number() OVER (PARTITION BY member, toDate(start_time, ${timezone}) ORDER BY run_key)`
  return over(db, workOf(db, runs).select([draw.as('draw'), ...SAMPLE_COLUMNS])).where('draw', '<=', SAMPLES_PER_DAY)
}
