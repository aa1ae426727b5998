import type { Engine } from './engine/engine.ts'

export type Cell = string | number | bigint | boolean | Date

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' }

/** One synced insert of records that all have the same keys. Spans and steps go as Native blocks instead. */
export async function insertRows<Row extends object>(
  engine: Engine,
  table: string,
  rows: readonly Row[],
): Promise<void> {
  if (rows[0] === undefined) return
  const columns = Object.keys(rows[0]) as (keyof Row & string)[]
  const lines = rows.map((row) => `${columns.map((column) => textOf(row[column] as Cell)).join('\t')}\n`)
  await engine.insertTsv(table, columns, Buffer.from(lines.join('')))
}

function textOf(cell: Cell): string {
  if (typeof cell === 'string') return cell.replace(/[\\\t\n\r]/g, (character) => ESCAPES[character] as string)
  if (cell instanceof Date) return cell.toISOString().slice(0, -1)
  return String(typeof cell === 'boolean' ? Number(cell) : cell)
}
