import { sql } from 'kysely'
import { insertRows } from './insert.ts'
import type { Warehouse } from './warehouse.ts'

/** The current value of each of these names that has one; of all names, when none is given. */
export async function readState<Name extends string>(
  { db }: Pick<Warehouse, 'db'>,
  ...names: Name[]
): Promise<Partial<Record<Name, string>>> {
  const rows = await db
    .selectFrom('state')
    .select(['name', sql<string>`argMax(value, (version, value))`.as('latest')])
    .$if(names.length > 0, (query) => query.where('name', 'in', names))
    .groupBy('name')
    .execute()
  return Object.fromEntries(rows.map((row) => [row.name, row.latest])) as Partial<Record<Name, string>>
}

export async function writeState(warehouse: Warehouse, name: string, value: string): Promise<void> {
  // Counted rather than timed, so that a clock set back cannot hide a newer value.
  const { last } = await warehouse.db
    .selectFrom('state')
    .select(sql<number>`max(version)`.as('last'))
    .where('name', '=', name)
    .executeTakeFirstOrThrow()
  await insertState(warehouse, name, value, last + 1)
}

/** Numbers that only ever rise, in whatever order their writes land. */
export type Mark = 'epoch' | 'expired_before' | 'purged_before'
export const MARKS: readonly Mark[] = ['epoch', 'expired_before', 'purged_before']

export async function readMark(warehouse: Pick<Warehouse, 'db'>, name: Mark): Promise<number> {
  return Number((await readState(warehouse, name))[name] ?? 0)
}

export function raiseMark(warehouse: Warehouse, name: Mark, value: number): Promise<void> {
  return insertState(warehouse, name, String(value), value)
}

function insertState({ engine }: Warehouse, name: string, value: string, version: number): Promise<void> {
  return insertRows(engine, 'state', [{ name, value, version }])
}
