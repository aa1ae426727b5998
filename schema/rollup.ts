import { sql } from 'kysely'
import type { Range } from './calendar.ts'
import type { Database } from './kysely.ts'

/** Consecutive days to roll up under one version. */
export interface RollupJob extends Range {
  version: number
  timezone: string
  /** The days' spans are about to expire. */
  final: boolean
}

/** A table that is partitioned by `version`, and whose current rows `day_pointers` picks. */
export interface Rollup {
  table: string
  /** May return the names of occasional grains that it wrote, which the day pointers then list. */
  write(db: Database, job: RollupJob): Promise<string[]> | Promise<void>
}

/**
 * Large days spill to disk rather than take the memory that ingest needs. The limit counts what reading takes, which
 * can be 100 MB, and a query that starts out above it spills after every block.
 */
export const ROLLUP_SETTINGS = sql`SETTINGS max_bytes_before_external_group_by = 180000000, min_insert_block_size_bytes = 30000000, max_threads = 1`
