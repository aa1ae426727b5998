import { LOCAL_SUFFIX } from '../engine/cluster.ts'
import type { Engine } from '../engine/engine.ts'
import { ownTables } from '../migrate.ts'
import type { TypedColumn } from '../native/from-buffers.ts'

export interface StoredTable {
  name: string
  /** Those that an insert can set. */
  columns: TypedColumn[]
  replacing: boolean
  /** Partitioned by the versions that `day_pointers` picks from. */
  rollup: boolean
}

/** These describe one installation, or travel in the manifest. */
const NOT_COPIED = ['leases', 'state', 'batch_queue']

/** Every table that a backup holds, as ClickHouse lists them. */
export async function storedTables(engine: Engine): Promise<StoredTable[]> {
  const tables = await engine.query<{
    name: string
    engine: string
    partition_key: string
    columns: [string, string][]
  }>(
    `SELECT name, engine, partition_key, columns FROM system.tables JOIN (
       SELECT table AS owner, arraySort(groupArray([name, type])) AS columns FROM system.columns
       WHERE database = currentDatabase() AND default_kind IN ('', 'DEFAULT') GROUP BY table
     ) AS listed ON owner = name
     WHERE database = currentDatabase() AND engine LIKE '%MergeTree' ORDER BY name`,
  )
  const copied = ownTables().filter((name) => !NOT_COPIED.includes(name))
  return tables
    .filter(({ name }) => engine.cluster === null || name.endsWith(LOCAL_SUFFIX))
    .map((table) => ({
      name: engine.cluster === null ? table.name : table.name.slice(0, -LOCAL_SUFFIX.length),
      columns: table.columns.map(([name, type]) => ({ name, type })),
      replacing: table.engine.includes('Replacing'),
      rollup: table.partition_key === 'version',
    }))
    .filter(({ name }) => copied.includes(name))
}
