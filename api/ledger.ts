import { randomUUID } from 'node:crypto'
import { parseSettings } from '../config/parse.ts'
import { Pipeline, type Role } from '../ingest/pipeline.ts'
import { openWarehouse, type Warehouse, type WarehouseLocation } from '../schema/warehouse.ts'

/** An open warehouse and the pipeline that feeds it: all that the API serves. */
export interface Ledger {
  /** Names this opening of it. */
  instance: string
  warehouse: Warehouse
  pipeline: Pipeline
  /** `tidy` leaves every day rolled up, for a process that is not a server. */
  close(tidy?: boolean): Promise<void>
}

export interface LedgerOptions {
  location: WarehouseLocation
  role?: Role
  /** Replaces the settings that the warehouse has stored. */
  settings?: { text: string; fileName: string } | undefined
}

export async function openLedger({ location, role = 'all', settings }: LedgerOptions): Promise<Ledger> {
  const cluster = settings && parseSettings(settings.text, settings.fileName).cluster
  const warehouse = await openWarehouse(location, cluster)
  try {
    const pipeline = await Pipeline.open(warehouse, role)
    if (settings) await pipeline.applySettings(settings.text, settings.fileName)
    await pipeline.start()
    const close = (tidy = false): Promise<void> => pipeline.stop(tidy).finally(() => warehouse.engine.close())
    return { instance: randomUUID(), warehouse, pipeline, close }
  } catch (error) {
    await warehouse.engine.close()
    throw error
  }
}
