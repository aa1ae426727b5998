import type { Database } from '../../schema/kysely.ts'
import { readState, writeState } from '../../schema/state.ts'
import type { Warehouse } from '../../schema/warehouse.ts'

/** How far a webhook has got. */
interface Progress {
  /** Every alert that fired by then has been delivered. */
  through: number
  /** Why the last attempt failed. */
  failure: string | null
}

export async function readProgress(db: Database, webhook: string): Promise<Progress> {
  const [stored] = Object.values(await readState({ db }, `webhook ${webhook}`))
  return stored === undefined ? { through: 0, failure: null } : JSON.parse(stored)
}

export function writeProgress(warehouse: Warehouse, webhook: string, progress: Progress): Promise<void> {
  return writeState(warehouse, `webhook ${webhook}`, JSON.stringify(progress))
}
