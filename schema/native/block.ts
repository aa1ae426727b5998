import { type Column, encodeString, varint } from './column.ts'
import { Integers, Picodollars, WideIntegers } from './numbers.ts'
import { Labels, Maps, Strings } from './texts.ts'

/** How one column of a table is read off a row. */
export interface Field<Row, Value = unknown> {
  column(rows: number): Column<Value>
  read(row: Row): Value
}

export type Fields<Row> = Record<string, Field<Row>>

export type ColumnsOf<Of> = { [Name in keyof Of]: Of[Name] extends Field<never, infer Value> ? Column<Value> : never }

function field<Value>(column: (rows: number) => Column<Value>): <Row>(read: (row: Row) => Value) => Field<Row, Value> {
  return (read) => ({ column, read })
}

export const flag = field((rows) => new Integers(rows, 'UInt8'))
export const count = field((rows) => new Integers(rows, 'UInt32'))
export const wide = field((rows) => new WideIntegers(rows))
export const date = field((rows) => new Integers(rows, 'Date'))
export const time = field((rows) => new WideIntegers(rows, "DateTime64(3, 'UTC')"))
export const usd = field((rows) => new Picodollars(rows))
export const text = field((rows) => new Strings(rows))
export const label = field((rows) => new Labels(rows))
export const labelMap = field((rows) => new Maps(rows, new Labels(rows)))
export const countMap = field((rows) => new Maps(rows, new WideIntegers(0)))

/** Rows are read a column at a time, so a pass must be few enough rows to stay in the processor's cache. */
const ROWS_PER_PASS = 256

/** Rows to insert, encoded as they are added. */
export class Block<Row, Of extends Fields<Row> = Fields<Row>> {
  readonly #columns: ColumnsOf<Of>
  readonly #parts: { name: string; read: (row: Row) => unknown; column: Column<unknown> }[]
  #waiting: Row[] = []
  #rows = 0

  constructor(fields: Of, expectedRows: number) {
    this.#parts = Object.entries(fields).map(([name, { read, column }]) => ({
      name,
      read,
      column: column(expectedRows),
    }))
    this.#columns = Object.fromEntries(this.#parts.map(({ name, column }) => [name, column])) as ColumnsOf<Of>
  }

  get rows(): number {
    return this.#rows
  }

  /** With every row added so far. */
  get columns(): ColumnsOf<Of> {
    if (this.#waiting.length > 0) this.#encodeWaiting()
    return this.#columns
  }

  push(row: Row): void {
    this.#rows++
    if (this.#waiting.push(row) === ROWS_PER_PASS) this.#encodeWaiting()
  }

  add(rows: readonly Row[]): this {
    for (const row of rows) this.push(row)
    this.#encodeWaiting()
    return this
  }

  #encodeWaiting(): void {
    const rows = this.#waiting
    this.#waiting = []
    const values: unknown[] = rows.slice()
    for (const { read, column } of this.#parts) {
      for (let index = 0; index < rows.length; index++) values[index] = read(rows[index] as Row)
      column.add(values)
    }
  }

  /** The block in Native format, in pieces. */
  encode(): Uint8Array[] {
    this.#encodeWaiting()
    const columns = this.#parts.flatMap(({ name, column }) => [
      ...encodeString(name),
      ...encodeString(column.type),
      ...column.prefix,
      ...column.data(),
    ])
    return [varint(this.#parts.length), varint(this.#rows), ...columns]
  }
}
