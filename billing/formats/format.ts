import { setImmediate as breathe } from 'node:timers/promises'
import type { Statement } from '../statement/statement.ts'
import type { Grouping, View } from '../statement/view.ts'

type Chunk = string | Uint8Array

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

/** The statement is released when they end, or are given up. */
export async function* bytesOf(statement: Statement, format: Format): AsyncGenerator<Uint8Array> {
  try {
    for await (const chunk of format.write(statement)) {
      if (chunk.length > 0) yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk
      // Writing waits for nothing, so it would otherwise keep the server from its other requests.
      await breathe()
    }
  } finally {
    statement.release()
  }
}

export function* batches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = []
  for (const item of items) {
    if (batch.push(item) < BATCH) continue
    yield batch
    batch = []
  }
  if (batch.length > 0) yield batch
}
