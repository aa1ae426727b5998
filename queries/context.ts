import type { Settings } from '../config/settings.ts'
import type { Database } from '../schema/kysely.ts'

/** What every question is asked with. */
export interface QueryContext {
  db: Database
  settings: Settings
  /** The one tenant that the asker may see, or `null` for all. */
  tenant: string | null
  /** Epoch milliseconds. */
  now: number
}
