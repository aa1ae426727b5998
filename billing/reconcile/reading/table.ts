import type { BillFormat } from '../formats/format.ts'
import { formatOf } from '../formats/index.ts'
import { Columns } from './columns.ts'
import type { Cell } from './row.ts'

/** How far down a header is looked for. */
export const HEADER_ROWS = 50

export interface Cells {
  cells: Cell[]
  place: string
}

interface Header {
  format: BillFormat
  columns: Columns
  /** The rows above it. */
  title: Cell[][]
}

/** A bill's rows, whatever kind of file held them. */
export interface Table extends Header {
  rows: AsyncIterable<Cells> | Iterable<Cells>
  /** The kind of file is one in which 1.234 is a decimal unless other values show that it is not. */
  favoursPoint: boolean
}

/** The first row that some format recognises. */
export function findHeader(rows: Cell[][]): Header | undefined {
  for (const [index, cells] of rows.slice(0, HEADER_ROWS).entries()) {
    const columns = new Columns(cells.map(String))
    const format = formatOf(columns)
    if (format) return { format, columns, title: rows.slice(0, index) }
  }
  return undefined
}
