import { sql } from 'kysely'
import type { Range } from './calendar.ts'
import type { Database } from './kysely.ts'

/** Consecutive days to roll up under one version. */
export interface RollupJob extends Range {
  version: number
  timezone: string
}

/** A table that is partitioned by `version`, and whose current rows `day_pointers` picks. */
export interface Rollup {
  table: string
  write(db: Database, job: RollupJob): Promise<void>
}

/** Large days spill to disk rather than take the memory that ingest needs. */
export const ROLLUP_SETTINGS = sql`SETTINGS max_bytes_before_external_group_by = 200000000, max_threads = 1`
