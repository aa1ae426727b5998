import type { Engine } from '../../schema/engine/engine.ts'
import { createDatabase } from '../../schema/kysely.ts'
import type { Lease } from '../../schema/lease.ts'
import type { Warehouse } from '../../schema/warehouse.ts'

/** A row here declares other writes complete. */
const COMMIT_TABLES = new Set(['batch_queue', 'state'])

/**
 * The warehouse as the holder of a lease writes to it.
 *
 * A worker can be paused after any check, so checks alone protect nothing. What it then writes has the versions of
 * its own epoch, and loses to its successor's. The done mark has no version, so it waits for word that nobody had
 * taken over when the writes before it ended; otherwise the batch stays queued, and the successor settles it.
 */
export function fenced({ engine }: Warehouse, lease: Lease): Warehouse {
  const guarded: Engine = {
    ...engine,
    async insertBlock(table, block): Promise<void> {
      await lease.check()
      await engine.insertBlock(table, block)
    },
    async insertTsv(table, columns, rows): Promise<void> {
      await (COMMIT_TABLES.has(table) ? lease.confirm() : lease.check())
      await engine.insertTsv(table, columns, rows)
    },
    async command(sql, parameters): Promise<void> {
      await lease.confirm()
      await engine.command(sql, parameters)
    },
  }
  return { engine: guarded, db: createDatabase(guarded) }
}
