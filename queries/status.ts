import { sql } from 'kysely'
import type { Database } from '../schema/kysely.ts'
import { readDays } from './days.ts'

export interface Holdings {
  /** Resends included. */
  logged_spans: number
  first_day: string | null
  last_day: string | null
  /** Days that reports read from steps, because their rollup is not written yet. */
  stale_days: number
}

export async function holdings(db: Database): Promise<Holdings> {
  const [days, { spans }] = await Promise.all([
    readDays(db),
    db.selectFrom('span_log').select(sql<number>`count()`.as('spans')).executeTakeFirstOrThrow(),
  ])
  return {
    logged_spans: spans,
    first_day: days[0]?.day ?? null,
    last_day: days.at(-1)?.day ?? null,
    stale_days: days.filter(({ state }) => state === 'stale').length,
  }
}
