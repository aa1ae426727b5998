import { type Kysely, sql } from 'kysely'
import { insertRows } from '../schema/insert.ts'
import type { Database } from '../schema/kysely.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import type { Finding } from './finding.ts'

type Fired = { fired_ms: number; webhooks: string }
type Scanned = { day: string; scanned_ms: number }

type AlertTables = {
  alerts: Finding & Fired
  alert_history: Finding & Scanned
  alert_scans: Scanned & { stamp: string; tallies: string }
}

export const FINDING_COLUMNS = [
  'id',
  'rule',
  'at_ms',
  'tenant',
  'run',
  'subject',
  'summary',
  'value',
  'threshold',
] as const satisfies readonly (keyof Finding)[]

export function alertTables(db: Database): Kysely<AlertTables> {
  return db.withTables<AlertTables>() as unknown as Kysely<AlertTables>
}

/** One insert, so all the rows are stored or none. */
export async function storeRows<Table extends keyof AlertTables>(
  { engine }: Warehouse,
  table: Table,
  rows: readonly AlertTables[Table][],
): Promise<void> {
  await insertRows(engine, table, rows)
}

/** The findings that have not fired. */
export async function unfired<Found extends { id: string }>(
  db: Database,
  findings: readonly Found[],
): Promise<Found[]> {
  if (findings.length === 0) return []
  // As one value: the parser is slow over thousands of literals.
  const ids = findings.map(({ id }) => id).join()
  const rows = await alertTables(db)
    .selectFrom('alerts')
    .select('id')
    .where('id', 'in', sql<string>`(SELECT arrayJoin(splitByChar(',', ${ids})))`)
    .execute()
  const fired = new Set(rows.map(({ id }) => id))
  return findings.filter(({ id }) => !fired.has(id))
}
