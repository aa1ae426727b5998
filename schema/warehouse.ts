import { join, resolve } from 'node:path'
import { UserError } from '../config/errors.ts'
import type { Engine } from './engine/engine.ts'
import { createDatabase, type Database } from './kysely.ts'
import { migrate } from './migrate.ts'

export type WarehouseLocation = { dataDirectory: string; database?: string } | { clickhouseUrl: string }

export interface Warehouse {
  engine: Engine
  db: Database
}

const DEFAULT_DATABASE = 'spanledger'

export async function openWarehouse(location: WarehouseLocation): Promise<Warehouse> {
  const engine = await openEngine(location)
  try {
    await migrate(engine)
  } catch (error) {
    await engine.close()
    throw error
  }
  return { engine, db: createDatabase(engine) }
}

// Imported on demand: chdb is half a gigabyte of native code that a server deployment never needs.
async function openEngine(location: WarehouseLocation): Promise<Engine> {
  if ('dataDirectory' in location) {
    const { openEmbedded } = await import('./engine/embedded.ts')
    return openEmbedded(join(resolve(location.dataDirectory), 'clickhouse'), location.database ?? DEFAULT_DATABASE)
  }
  const url = URL.parse(location.clickhouseUrl)
  const database = url?.pathname.slice(1) || DEFAULT_DATABASE
  if (!url || !/^https?:$/.test(url.protocol) || !/^[a-z_]\w*$/i.test(database)) {
    throw new UserError('The ClickHouse URL must look like https://user:password@host:8443/database.')
  }
  const { openServer } = await import('./engine/server.ts')
  return openServer(url, database)
}
