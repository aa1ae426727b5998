import { type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import { within } from '../../schema/kysely.ts'
import { from, named, rowsOf } from '../../schema/rows.ts'
import { covering } from '../../schema/whole-runs.ts'

/** Enough to find a run's steps. The key is 64 bits wide, so it travels as text. */
export interface RunPlace {
  key: string
  start_ms: number
  duration_ms: number
}

type Label = 'session' | 'tenant' | 'business_type' | 'route'

export type RunName<Wanted extends Label = Label> = { run: string } & Record<Wanted, string | null>

export const PLACE = named({ key: 'toString(source.run_key)', start_ms: 'toUnixTimestamp64Milli(source.start_time)' })

/** The ids and some labels of the few runs that are shown. The id is '' once a run's spans have expired. */
export async function nameRuns<Wanted extends Label>(
  db: Database,
  places: readonly RunPlace[],
  labels: readonly Wanted[],
): Promise<(place: RunPlace) => RunName<Wanted>> {
  const ranges = places.map(({ start_ms, duration_ms }) => ({ from: start_ms, to: start_ms + duration_ms + 1 }))
  const keys = [...new Set(places.map(({ key }) => key))].join()
  // Not the view: its FINAL would read every column before looking at the key. A run's newest rows decide instead.
  const newest = labels.map((label) => `argMax(toString(${label}), (${label} != '', version, toString(${label})))`)
  const query = from(db, 'step_rows')
    .select(named({ key: 'toString(run_key)', run: 'any(agent_run_id)', labels: `[${newest.join()}]` }))
    .where('metered', '=', 1)
    .where(within(covering(ranges)))
    .where(sql<SqlBool>`run_key IN (SELECT toUInt64(arrayJoin(splitByChar(',', ${keys}))))`)
    .groupBy('run_key')
  const rows = keys === '' ? [] : await rowsOf<{ key: string; run: string; labels: string[] }>(query)
  const names = new Map(rows.map((row) => [row.key, row]))
  return ({ key }) => {
    const row = names.get(key)
    const values = labels.map((label, index) => [label, row?.labels[index] || null])
    return { run: row?.run ?? '', ...Object.fromEntries(values) }
  }
}
