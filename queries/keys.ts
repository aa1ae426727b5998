import { sql } from 'kysely'
import { insertRows } from '../schema/insert.ts'
import type { Database } from '../schema/kysely.ts'
import type { Warehouse } from '../schema/warehouse.ts'

export const ROLES = ['ingest', 'viewer', 'admin'] as const
export type Role = (typeof ROLES)[number]

export interface StoredKey {
  id: string
  name: string
  role: Role
  tenant: string | null
  hash: string
  created_at: string
  revoked: boolean
}

type KeyTables = { access_keys: Omit<StoredKey, 'tenant' | 'revoked'> & { bound_tenant: string; revoked: number } }

const FIXED_COLUMNS = ['id', 'name', 'role', 'bound_tenant', 'hash', 'created_at'] as const

/** Oldest first, the revoked ones too. */
export async function readKeys(db: Database): Promise<StoredKey[]> {
  const rows = await db
    .withTables<KeyTables>()
    .selectFrom('access_keys')
    .select([...FIXED_COLUMNS, sql<number>`max(access_keys.revoked)`.as('revoked')])
    .groupBy(FIXED_COLUMNS)
    .orderBy('created_at')
    .execute()
  return rows.map(({ bound_tenant, revoked, ...key }) => ({
    ...key,
    tenant: bound_tenant || null,
    revoked: revoked > 0,
  }))
}

export async function writeKey({ engine }: Warehouse, key: StoredKey): Promise<void> {
  const { tenant, created_at, ...fixed } = key
  await insertRows(engine, 'access_keys', [{ ...fixed, bound_tenant: tenant ?? '', created_at: new Date(created_at) }])
}
