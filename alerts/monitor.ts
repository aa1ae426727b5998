import type { Settings } from '../config/settings.ts'
import type { Warehouse } from '../schema/warehouse.ts'

export interface MonitorOptions {
  warehouse: Warehouse
  /** Where this process serves the UI. */
  url: string
  settings(): Settings
  /** Whether this process's worker is the one that settles. */
  isActive(): boolean
}

/** Returns the function that stops it. */
export function startMonitor(_options: MonitorOptions): () => Promise<void> {
  return async () => {}
}
