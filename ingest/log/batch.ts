import { MINUTE_MS } from '../../schema/calendar.ts'
import { Block, wide } from '../../schema/native/block.ts'
import type { Span } from '../span.ts'
import { SPAN_FIELDS, spanAt } from './span-row.ts'

const NO_ROW = -1

/**
 * One batch of the log, held as the columns that are inserted. Spans that wait for the worker as objects
 * would cost more in garbage collection than settling them does.
 */
export class Batch {
  readonly id: number
  readonly block: Block<Span, typeof SPAN_FIELDS>
  /** Each trace's rows are a chain from its last to its first. */
  #chains: { lastRows: Map<number, number>; earlierRows: Int32Array } | undefined

  constructor(id: number, expectedSpans: number) {
    const fields = { ...SPAN_FIELDS, batch: wide(() => id) }
    this.id = id
    this.block = new Block<Span, typeof SPAN_FIELDS>(fields, expectedSpans)
  }

  get size(): number {
    return this.block.rows
  }

  traceKeys(): Iterable<number> {
    return this.#chained().lastRows.keys()
  }

  /** The key and the span count of each. */
  *tracesOfAtLeast(spans: number): Iterable<[number, number]> {
    const { lastRows, earlierRows } = this.#chained()
    for (const [key, last] of lastRows) {
      let count = 0
      for (let row = last; row !== NO_ROW; row = earlierRows[row] as number) count++
      if (count >= spans) yield [key, count]
    }
  }

  /** Adds the minutes in which its spans start. */
  noteMinutes(minutes: Set<number>): void {
    const { start_ms } = this.block.columns
    for (let row = 0; row < this.size; row++) minutes.add(Math.floor(start_ms.at(row) / MINUTE_MS))
  }

  /** Appends the spans that it has under a trace key. */
  collect(key: number, spans: Span[]): void {
    const { lastRows, earlierRows } = this.#chained()
    for (let row = lastRows.get(key) ?? NO_ROW; row !== NO_ROW; row = earlierRows[row] as number) {
      spans.push(spanAt(this.block.columns, row))
    }
  }

  #chained(): { lastRows: Map<number, number>; earlierRows: Int32Array } {
    if (this.#chains !== undefined) return this.#chains
    const lastRows = new Map<number, number>()
    const earlierRows = new Int32Array(this.size)
    for (let row = 0; row < this.size; row++) {
      const key = this.block.columns.trace_key.at(row)
      earlierRows[row] = lastRows.get(key) ?? NO_ROW
      lastRows.set(key, row)
    }
    this.#chains = { lastRows, earlierRows }
    return this.#chains
  }
}
