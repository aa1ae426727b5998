import type { Statement } from '../statement/statement.ts'
import type { Grouping, View } from '../statement/view.ts'

export type Chunk = string | Uint8Array

/**
 * One way to write a statement. What it writes depends on the statement alone: not on the clock, the locale data
 * or the zone of the process.
 */
export interface Format {
  extension: string
  contentType: string
  prices: View['prices']
  /** The grouping that it needs, given the user's, if any. */
  grouping(chosen: Grouping[] | undefined): readonly Grouping[]
  write(statement: Statement): Iterable<Chunk> | AsyncIterable<Chunk>
}

const BATCH = 256

export function* batches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = []
  for (const item of items) {
    if (batch.push(item) < BATCH) continue
    yield batch
    batch = []
  }
  if (batch.length > 0) yield batch
}
