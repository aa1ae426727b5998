import { asBuffer, free } from '../../config/bytes.ts'
import { UserError } from '../../config/errors.ts'
import { Batch, type SourceRecord, type Splitter } from './batch.ts'
import type { FilePart } from './file-parts.ts'
import { JsonSplitter } from './json-splitter.ts'
import { MIB, RECORD_QUOTA } from './limits.ts'
import { Pieces } from './pieces.ts'
import { ProtobufSplitter } from './protobuf-splitter.ts'
import type { Decoded } from './raw-span.ts'

const HEAD_BYTES = 1024
const WHOLE_DOCUMENT_BYTES = 4 * MIB

/** Decodes a file of spans in any known format, told by its content. Bad input gives problems, and never throws. */
export class FileDecoder {
  readonly #pieces = new Pieces()
  #splitter: Splitter | undefined
  #held: Uint8Array[] = []
  #heldBytes = 0
  #wantedBytes = 0;

  /** It uses up the part's bytes. */
  *decode({ bytes, isLast, damage }: FilePart): Iterable<Decoded> {
    this.#splitter ??= splitterFor(asBuffer(bytes))
    this.#held.push(bytes)
    this.#heldBytes += bytes.length
    if (!isLast && this.#heldBytes < this.#wantedBytes) return
    const window = Buffer.concat(this.#held)
    for (const used of this.#held.splice(0)) free(used)
    for (const record of this.#splitter.split(window, isLast)) yield* this.#pieces.add(decodeRecord(record))
    // Spans keep their window alive, so a piece never outlasts one.
    yield* this.#pieces.flush()
    this.#held = [Buffer.from(window.subarray(this.#splitter.consumed))]
    this.#heldBytes = window.length - this.#splitter.consumed
    // A record that outgrows its window is tried again in one twice the size, which keeps the work linear.
    this.#wantedBytes = 2 * this.#heldBytes
    if (isLast) yield* this.#pieces.finish(damage)
  }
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
