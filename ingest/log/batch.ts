import { MINUTE_MS } from '../../schema/calendar.ts'
import { type ReadBlock, readBlocks } from '../../schema/native/read.ts'
import type { Span } from '../span.ts'
import { type SpanColumns, spanAt } from './span-row.ts'

const NO_ROW = -1

/**
 * Spans of one batch of the log, held as the Native bytes that went to ClickHouse or came from it. Spans that wait
 * for the worker as objects would cost more in garbage collection than settling them does.
 */
export class Batch {
  readonly id: number
  readonly size: number
  readonly #columns: SpanColumns
  readonly #firstRow: number
  /** Each trace's rows are a chain from its last to its first, counted from `firstRow`. */
  readonly #lastRows = new Map<number, number>()
  readonly #earlierRows: Int32Array

  /** The rows of `span_log` in these bytes. A batch whose rows are not all adjacent comes in several pieces. */
  static allIn(bytes: Buffer): Batch[] {
    return readBlocks(bytes).flatMap(({ rows, columns }: ReadBlock) => {
      const { batch } = columns as SpanColumns
      const pieces: Batch[] = []
      for (let first = 0, row = 1; row <= rows; row++) {
        if (row < rows && batch.at(row) === batch.at(first)) continue
        pieces.push(new Batch(columns as SpanColumns, first, row - first))
        first = row
      }
      return pieces
    })
  }

  private constructor(columns: SpanColumns, firstRow: number, size: number) {
    this.id = columns.batch.at(firstRow)
    this.size = size
    this.#columns = columns
    this.#firstRow = firstRow
    this.#earlierRows = new Int32Array(size)
    for (let row = 0; row < size; row++) {
      const key = columns.trace_key.at(firstRow + row)
      this.#earlierRows[row] = this.#lastRows.get(key) ?? NO_ROW
      this.#lastRows.set(key, row)
    }
  }

  traceKeys(): Iterable<number> {
    return this.#lastRows.keys()
  }

  /** Of the traces whose root it has. */
  rootKeys(): number[] {
    const { parent_span_id, trace_key } = this.#columns
    const keys: number[] = []
    for (let row = this.#firstRow; row < this.#firstRow + this.size; row++) {
      if (parent_span_id.isEmpty(row)) keys.push(trace_key.at(row))
    }
    return keys
  }

  /** The key and the span count of each. */
  *tracesOfAtLeast(spans: number): Iterable<[number, number]> {
    for (const [key, last] of this.#lastRows) {
      let count = 0
      for (let row = last; row !== NO_ROW; row = this.#earlierRows[row] as number) count++
      if (count >= spans) yield [key, count]
    }
  }

  /** Adds the minutes in which its spans start. */
  noteMinutes(minutes: Set<number>): void {
    const { start_ms } = this.#columns
    for (let row = 0; row < this.size; row++) minutes.add(Math.floor(start_ms.at(this.#firstRow + row) / MINUTE_MS))
  }

  /** Appends the spans that it has under a trace key. */
  collect(key: number, spans: Span[]): void {
    for (let row = this.#lastRows.get(key) ?? NO_ROW; row !== NO_ROW; row = this.#earlierRows[row] as number) {
      spans.push(spanAt(this.#columns, this.#firstRow + row))
    }
  }
}
