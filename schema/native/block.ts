import type { NativeBlock } from '../engine/engine.ts'
import { type Column, encodeString, varint } from './column.ts'
import { Integers, Picodollars, WideIntegers } from './numbers.ts'
import { Labels, Maps, Strings } from './texts.ts'

/** How one column of a table is read off a row. */
export interface Field<Row, Value = unknown> {
  column(): Column<Value>
  read(row: Row): Value
}

export type Fields<Row> = Record<string, Field<Row>>

function field<Value>(column: () => Column<Value>): <Row>(read: (row: Row) => Value) => Field<Row, Value> {
  return (read) => ({ column, read })
}

export const flag = field(() => new Integers('UInt8'))
export const count = field(() => new Integers('UInt32'))
export const wide = field(() => new WideIntegers())
export const date = field(() => new Integers('Date'))
export const time = field(() => new WideIntegers("DateTime64(3, 'UTC')"))
export const usd = field(() => new Picodollars())
export const text = field(() => new Strings())
export const label = field(() => new Labels())
export const textMap = field(() => new Maps(new Strings(), new Strings()))
export const labelMap = field(() => new Maps(new Labels(), new Labels()))
export const countMap = field(() => new Maps(new Strings(), new WideIntegers()))

/** Rows are read a column at a time, so a pass must be few enough rows to stay in the processor's cache. */
const ROWS_PER_PASS = 256

/**
 * Encodes rows as they are added. One builder serves many blocks: every 64 MB of buffers that outlive a few
 * requests costs a full garbage collection.
 */
export class BlockBuilder<Row> {
  readonly #parts: { name: string; read: (row: Row) => unknown; column: Column<unknown> }[]
  #waiting: Row[] = []
  #rows = 0

  constructor(fields: Fields<Row>) {
    this.#parts = Object.entries(fields).map(([name, { read, column }]) => ({ name, read, column: column() }))
  }

  get rows(): number {
    return this.#rows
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

  /** The rows so far as a block. The builder is then empty. */
  take(): NativeBlock {
    this.#encodeWaiting()
    const rows = this.#rows
    const columns = this.#parts.flatMap(({ name, column }) => [
      ...encodeString(name),
      ...encodeString(column.type),
      ...column.prefix,
      ...column.data(),
    ])
    const bytes = Buffer.concat([varint(this.#parts.length), varint(rows), ...columns])
    for (const { column } of this.#parts) column.clear()
    this.#rows = 0
    return { rows, bytes }
  }

  #encodeWaiting(): void {
    const rows = this.#waiting
    if (rows.length === 0) return
    this.#waiting = []
    const values: unknown[] = rows.slice()
    for (const { read, column } of this.#parts) {
      for (let index = 0; index < rows.length; index++) values[index] = read(rows[index] as Row)
      column.add(values)
    }
  }
}

export function blockOf<Row>(fields: Fields<Row>, rows: readonly Row[]): NativeBlock {
  return new BlockBuilder(fields).add(rows).take()
}

/** For one insert. */
export function joinBlocks(blocks: readonly NativeBlock[]): NativeBlock {
  const filled = blocks.filter(({ rows }) => rows > 0)
  if (filled.length === 1) return filled[0] as NativeBlock
  return {
    rows: filled.reduce((total, { rows }) => total + rows, 0),
    bytes: Buffer.concat(filled.map(({ bytes }) => bytes)),
  }
}
