import { type AliasedRawBuilder, type Kysely, type SelectQueryBuilder, sql } from 'kysely'
import type { Database } from './kysely.ts'

/** A query that is built in stages, and whose columns Kysely does not know. */
export type Rows = SelectQueryBuilder<Record<string, Record<string, unknown>>, string, Record<string, unknown>>

/** Fixed SQL text under names. Never for users' text. */
export function named(expressions: Record<string, string>): AliasedRawBuilder<unknown, string>[] {
  return Object.entries(expressions).map(([name, text]) => sql.raw(text).as(name))
}

/** Starts a query over another, which it knows as `source`. */
export function over(db: Database, rows: Rows): Rows {
  return db.selectFrom(rows.as('source')) as unknown as Rows
}

/** Starts a query over a table that `Tables` does not list, which it knows as `source`. */
export function from(db: Database, table: string): Rows {
  return (db as unknown as Kysely<Record<string, object>>).selectFrom(`${table} as source`) as unknown as Rows
}

export async function rowsOf<Row>(query: Rows): Promise<Row[]> {
  return (await query.execute()) as Row[]
}
