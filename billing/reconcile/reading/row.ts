import type { Columns } from './columns.ts'
import { type DecimalMark, numberReadings } from './numbers.ts'

/** A number is one that JSON or a workbook typed as such, so it has no notation. */
export type Cell = string | number

const NOTHING = /^(|--|null)$/i
const UNTIDY = /[^ -~]|^ | $| {2}/

export class Row {
  readonly columns: Columns
  readonly cells: readonly Cell[]
  /** "Line 7", for messages. */
  readonly place: string
  readonly #decimal: { style: DecimalMark | undefined }

  constructor(columns: Columns, cells: readonly Cell[], place: string, decimal: { style: DecimalMark | undefined }) {
    this.columns = columns
    this.cells = cells
    this.place = place
    this.#decimal = decimal
  }

  /** The first of these columns that has a value, else ''. */
  cell(...names: string[]): Cell {
    for (const name of names) {
      const cell = this.cells[this.columns.indexOf(name)] ?? ''
      if (typeof cell === 'number') return cell
      const text = UNTIDY.test(cell) ? cell.normalize('NFKC').replace(/\s+/g, ' ').trim() : cell
      if (!NOTHING.test(text)) return text
    }
    return ''
  }

  text(...names: string[]): string {
    return String(this.cell(...names))
  }

  texts(...names: string[]): Record<string, string> {
    return Object.fromEntries(names.map((name) => [name, this.text(name)]))
  }

  /** A quantity, or 0. Quantities only help to explain a gap, so one that cannot be read does not stop a bill. */
  count(...names: string[]): number {
    const cell = this.cell(...names)
    if (typeof cell === 'number') return cell
    if (/^\d*$/.test(cell)) return Number(cell)
    const readings = numberReadings(cell)
    return Number(readings[this.#decimal.style ?? 'point'] ?? readings.point ?? readings.comma)
  }
}
