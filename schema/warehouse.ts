import { resolve } from 'node:path'
import type { Engine } from './engine/engine.ts'
import { parseServerUrl } from './engine/server-address.ts'
import { createDatabase, type Database } from './kysely.ts'
import { migrate } from './migrate.ts'

export type WarehouseLocation = { dataDirectory: string; database?: string } | { clickhouseUrl: string }

export interface Warehouse {
  engine: Engine
  db: Database
}

const DEFAULT_DATABASE = 'spanledger'

/** `cluster` counts only for a new warehouse on a server: an existing one stays where it is. */
export async function openWarehouse(location: WarehouseLocation, cluster?: string): Promise<Warehouse> {
  const engine = await openEngine(location, cluster)
  try {
    await migrate(engine)
  } catch (error) {
    await engine.close()
    throw error
  }
  return { engine, db: createDatabase(engine) }
}

// Imported on demand: chdb is half a gigabyte of native code that a server deployment never needs.
async function openEngine(location: WarehouseLocation, cluster: string | undefined): Promise<Engine> {
  if ('dataDirectory' in location) {
    const { openEmbedded } = await import('./engine/embedded.ts')
    return openEmbedded(resolve(location.dataDirectory), location.database ?? DEFAULT_DATABASE)
  }
  const { openServer } = await import('./engine/server.ts')
  return openServer(parseServerUrl(location.clickhouseUrl, DEFAULT_DATABASE), cluster)
}
