import { type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import { from, named, rowsOf } from '../../schema/rows.ts'
import { covering, within } from '../../schema/whole-runs.ts'

/** Enough to find a run's steps. The key is 64 bits wide, so it travels as text. */
export interface RunPlace {
  key: string
  start_ms: number
  duration_ms: number
}

export interface RunName {
  run: string
  session: string | null
  tenant: string | null
}

export const PLACE = named({ key: 'toString(source.run_key)', start_ms: 'toUnixTimestamp64Milli(source.start_time)' })

/** What rollups leave out, for the few runs that are shown. */
export async function nameRuns(db: Database, places: readonly RunPlace[]): Promise<(place: RunPlace) => RunName> {
  const ranges = places.map(({ start_ms, duration_ms }) => ({ from: start_ms, to: start_ms + duration_ms + 1 }))
  const keys = [...new Set(places.map(({ key }) => key))].join()
  // Not the view: its FINAL would read every column before looking at the key. A run's newest rows decide instead.
  const query = from(db, 'step_rows')
    .select(named({ key: 'toString(run_key)', run: 'any(agent_run_id)' }))
    .select(named({ newest: 'max((version, session)).2', owner: 'max((version, toString(tenant))).2' }))
    .where('metered', '=', 1)
    .where(within(covering(ranges)))
    .where(sql<SqlBool>`run_key IN (SELECT toUInt64(arrayJoin(splitByChar(',', ${keys}))))`)
    .groupBy('run_key')
  const rows = keys === '' ? [] : await rowsOf<Record<'key' | 'run' | 'newest' | 'owner', string>>(query)
  const names = new Map(rows.map((row) => [row.key, row]))
  return ({ key }) => {
    const row = names.get(key)
    return { run: row?.run ?? '', session: row?.newest || null, tenant: row?.owner || null }
  }
}
