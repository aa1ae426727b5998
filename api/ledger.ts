import { randomUUID } from 'node:crypto'
import { parseSettings } from '../config/parse.ts'
import { Pipeline, type Role } from '../ingest/pipeline.ts'
import { recordChanges } from '../queries/settings-history.ts'
import { openWarehouse, type Warehouse, type WarehouseLocation } from '../schema/warehouse.ts'
import { LOCAL } from './access/caller.ts'

/** An open warehouse and the pipeline that feeds it: all that the API serves. */
export interface Ledger {
  /** Names this opening of it. */
  instance: string
  warehouse: Warehouse
  pipeline: Pipeline
  /** `tidy` leaves every day rolled up, for a process that is not a server. */
  close(tidy?: boolean): Promise<void>
}

export interface SettingsFile {
  text: string
  fileName: string
  /** Who gives it. */
  by?: string | undefined
}

export interface LedgerOptions {
  location: WarehouseLocation
  role?: Role
  /** Replaces the settings that the warehouse has stored. */
  settings?: SettingsFile | undefined
}

export async function openLedger({ location, role = 'all', settings }: LedgerOptions): Promise<Ledger> {
  const cluster = settings && parseSettings(settings.text, settings.fileName).cluster
  const warehouse = await openWarehouse(location, cluster)
  try {
    const pipeline = await Pipeline.open(warehouse, role)
    if (settings) await changeSettings({ warehouse, pipeline }, settings)
    await pipeline.start()
    const close = (tidy = false): Promise<void> => pipeline.stop(tidy).finally(() => warehouse.engine.close())
    return { instance: randomUUID(), warehouse, pipeline, close }
  } catch (error) {
    await warehouse.engine.close()
    throw error
  }
}

/** Puts new settings in force, and records what changed. */
export async function changeSettings(
  { warehouse, pipeline }: Pick<Ledger, 'warehouse' | 'pipeline'>,
  { text, fileName, by = LOCAL.name }: SettingsFile,
): Promise<void> {
  if (warehouse.engine.shared) await pipeline.rulebook.refresh()
  const before = pipeline.rulebook.current.settingsText
  await pipeline.applySettings(text, fileName)
  if (text !== before) await recordChanges(warehouse, before, text, { by, file: fileName })
}
