import { sql } from 'kysely'
import { TsvWriter } from './tsv.ts'
import type { Warehouse } from './warehouse.ts'

/** The current value of each name that has one. */
export async function readState<Name extends string>(
  { db }: Pick<Warehouse, 'db'>,
  ...names: Name[]
): Promise<Partial<Record<Name, string>>> {
  const rows = await db
    .selectFrom('state')
    .select(['name', sql<string>`argMax(value, version)`.as('latest')])
    .where('name', 'in', names)
    .groupBy('name')
    .execute()
  return Object.fromEntries(rows.map((row) => [row.name, row.latest])) as Partial<Record<Name, string>>
}

export async function writeState({ db, engine }: Warehouse, name: string, value: string): Promise<void> {
  // Counted rather than timed, so that a clock set back cannot hide a newer value.
  const { last } = await db
    .selectFrom('state')
    .select(sql<number>`max(version)`.as('last'))
    .where('name', '=', name)
    .executeTakeFirstOrThrow()
  const row = new TsvWriter()
  row
    .text(name)
    .text(value)
    .integer(last + 1)
    .endRow()
  await engine.insertTsv('state', ['name', 'value', 'version'], row.finish())
}
