import { UserError } from '../../config/errors.ts'
import { Batch, type SourceRecord, type Splitter } from './batch.ts'
import { gunzip } from './gunzip.ts'
import { JsonSplitter } from './json-splitter.ts'
import { MIB, RECORD_QUOTA } from './limits.ts'
import { isGzip, peek } from './peek.ts'
import { Pieces } from './pieces.ts'
import { ProtobufSplitter } from './protobuf-splitter.ts'
import type { Decoded } from './raw-span.ts'

const HEAD_BYTES = 1024
const WINDOW_BYTES = MIB
const WHOLE_DOCUMENT_BYTES = 4 * MIB

/** Streams a file of spans in any known format, told by its content. Bad input gives problems, and never throws. */
export async function* readSpanFile(bytes: AsyncIterable<Uint8Array>): AsyncIterable<Decoded> {
  const pieces = new Pieces()
  let damage: string | undefined
  let content = await peek(bytes, HEAD_BYTES)
  if (isGzip(content.head)) {
    const onDamage = (cause: string): void => {
      damage = cause
    }
    content = await peek(gunzip(content.chunks, onDamage), HEAD_BYTES)
  }

  for await (const records of splitStream(content.chunks, splitterFor(content.head))) {
    for (const record of records) for (const piece of pieces.add(decodeRecord(record))) yield piece
    // Spans keep their window alive, so a piece never outlasts one.
    yield* pieces.flush()
  }
  yield* pieces.finish(damage)
}

/** A first byte of 0x0a is also a blank line. What text never holds is 0x12, the tag of every value and span. */
function splitterFor(head: Buffer): Splitter {
  const hasTags = head.subarray(0, HEAD_BYTES).includes(0x12)
  if (hasTags && head[0] === 0x0a) return new ProtobufSplitter(false)
  const isFramed = hasTags && (head[0] ?? 0) < 0x09 && (head[4] === 0x0a || head[4] === 0)
  return isFramed ? new ProtobufSplitter(true) : new JsonSplitter(WHOLE_DOCUMENT_BYTES)
}

function decodeRecord(record: SourceRecord): Batch {
  const batch = new Batch(RECORD_QUOTA)
  try {
    record.decode(batch)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    batch.problems.push({ line: record.line, cause: error.message })
  }
  return batch
}

/** A record that outgrows its window is tried again in one twice the size, which keeps the work linear. */
async function* splitStream(
  chunks: AsyncIterable<Uint8Array>,
  splitter: Splitter,
): AsyncIterable<Iterable<SourceRecord>> {
  let held: Uint8Array[] = []
  let size = 0
  let wanted = WINDOW_BYTES
  for await (const chunk of chunks) {
    held.push(chunk)
    size += chunk.length
    if (size < wanted) continue
    const window = Buffer.concat(held.splice(0))
    yield splitter.split(window, false)
    held = [window.subarray(splitter.consumed)]
    size = window.length - splitter.consumed
    wanted = Math.max(WINDOW_BYTES, 2 * size)
  }
  yield splitter.split(Buffer.concat(held.splice(0)), true)
}
