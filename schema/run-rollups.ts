import { sql } from 'kysely'
import type { Database } from './kysely.ts'
import type { Rollup } from './rollup.ts'
import { from, type Rows } from './rows.ts'
import { RUN_COLUMNS, WORK_COLUMNS } from './run-features.ts'
import { findLongRuns, SAMPLE_COLUMNS, samplesOf, wholeRuns } from './whole-runs.ts'

/** A day of 600,000 spans fits, and a larger one spills to disk, from where it is read back in small pieces. */
const SETTINGS = sql`SETTINGS max_bytes_before_external_group_by = 150000000, max_bytes_before_external_sort = 100000000,
  prefer_external_sort_block_bytes = 250000, temporary_files_buffer_size = 16384,
  aggregation_memory_efficient_merge_threads = 1, min_insert_block_size_bytes = 30000000, max_threads = 1`

async function insert(db: Database, table: string, version: number, columns: string[], rows: Rows): Promise<void> {
  const selected = rows.select([sql.val(version).as('written'), ...columns]).modifyEnd(SETTINGS)
  await sql`INSERT INTO ${sql.table(table)} (version, ${sql.join(columns.map(sql.ref))}) ${selected}`.execute(db)
}

/** In order: the samples are drawn from the runs. */
export const RUN_ROLLUPS: readonly Rollup[] = [
  {
    table: 'run_rollup',
    async write(db, job) {
      const runs = wholeRuns(db, [job], (await findLongRuns(db, job)).ranges, job)
      await insert(db, this.table, job.version, [...RUN_COLUMNS, ...WORK_COLUMNS], runs)
    },
  },
  {
    table: 'work_samples',
    async write(db, { version, timezone }) {
      const runs = from(db, 'run_rollup').where('version', '=', version)
      await insert(db, this.table, version, ['draw', ...SAMPLE_COLUMNS], samplesOf(db, runs, timezone))
    },
  },
]
