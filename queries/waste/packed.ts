import { type RawBuilder, sql } from 'kysely'

/** Columns as one tuple. ClickHouse plans each column anew at every stage of a query, and names it in every row. */
export function packed(names: readonly string[]): RawBuilder<unknown[]> {
  return sql`(${sql.join(names.map(sql.ref))})`
}

/** The tuple's values under their names, beside `others`. */
export function unpacked<Row>(names: readonly string[], values: readonly unknown[], others: object = {}): Row {
  const entries = names.map((name, index) => [name, values[index]])
  return Object.fromEntries([...Object.entries(others), ...entries]) as Row
}
