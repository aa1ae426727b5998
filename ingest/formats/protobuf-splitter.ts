import { causeOf, type SourceRecord, type Splitter, Unreadable, unreadableRecord } from './batch.ts'
import { MAX_RECORD_BYTES, MIB } from './limits.ts'
import { decodeProtobuf, RESOURCE_SPANS } from './otlp-protobuf.ts'
import { Wire } from './wire.ts'

const FRAME_HEADER_BYTES = 4
/** A tag and the longest varint. */
const MAX_HEADER_BYTES = 11

/**
 * Cuts a protobuf file into requests, where each has a big-endian length before it as the Collector's file exporter
 * writes them, or else into `resourceSpans` fields: requests laid end to end read as one.
 */
export class ProtobufSplitter implements Splitter {
  consumed = 0
  readonly #isFramed: boolean
  #origin = 0
  #bytesToSkip = 0

  constructor(isFramed: boolean) {
    this.#isFramed = isFramed
  }

  *split(window: Buffer, isLast: boolean): Iterable<SourceRecord> {
    this.#origin += this.consumed
    this.consumed = 0
    const wire = new Wire(window, this.#origin)
    const stop = isLast ? window.length : window.length - MAX_HEADER_BYTES
    for (this.#skip(window); this.consumed < stop; this.#skip(window)) {
      const start = this.consumed
      let end: number
      try {
        end = this.#recordEnd(wire)
      } catch (thrown) {
        // Protobuf has no marker at which to resume.
        this.#bytesToSkip = Number.POSITIVE_INFINITY
        yield unreadableRecord(0, `${causeOf(thrown)}, so the file cannot be read from ${wire.place(start)} on`)
        continue
      }
      if (end - start > MAX_RECORD_BYTES)
        yield unreadableRecord(0, `the record at ${wire.place(start)} is larger than ${MAX_RECORD_BYTES / MIB} MiB`)
      else if (end <= window.length)
        yield this.#record(window, this.#isFramed ? start + FRAME_HEADER_BYTES : start, end)
      else if (isLast) yield unreadableRecord(0, `the file is cut off inside the record at ${wire.place(start)}`)
      else return
      this.#bytesToSkip = end - start
    }
  }

  #skip(window: Buffer): void {
    const bytes = Math.min(this.#bytesToSkip, window.length - this.consumed)
    this.consumed += bytes
    this.#bytesToSkip -= bytes
  }

  #recordEnd(wire: Wire): number {
    const end = wire.body.length
    wire.at = this.consumed
    let length = 0
    if (this.#isFramed) length = wire.view.getUint32(wire.fixed(FRAME_HEADER_BYTES, end))
    else if (wire.varint(end) === RESOURCE_SPANS) length = wire.varint(end)
    else throw new Unreadable('expected a resourceSpans field')
    return wire.at + length
  }

  #record(window: Buffer, start: number, end: number): SourceRecord {
    const origin = this.#origin + start
    return {
      line: 0,
      decode(batch) {
        try {
          decodeProtobuf(window.subarray(start, end), origin, batch)
        } catch (thrown) {
          batch.reject(0, causeOf(thrown))
        }
      },
    }
  }
}
