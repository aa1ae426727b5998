import { asBuffer, free } from '../../config/bytes.ts'
import { UserError } from '../../config/errors.ts'
import { dayOf } from '../../schema/calendar.ts'
import type { NativeBlock } from '../../schema/engine/engine.ts'
import { BlockBuilder, wide } from '../../schema/native/block.ts'
import { displayCount } from '../../text/words.ts'
import { type ReadOptions, readSpan } from '../dialects/read-span.ts'
import { FileDecoder } from '../formats/file.ts'
import type { FilePart } from '../formats/file-parts.ts'
import type { Decoded, Problem } from '../formats/raw-span.ts'
import { decodeRequest, type Encoding } from '../formats/request.ts'
import type { Span } from '../span.ts'
import { MAX_TRACE_SPANS } from '../trace-quota.ts'
import { keyOf } from './keys.ts'
import { SPAN_FIELDS } from './span-row.ts'

/** All that decides whether and how spans enter the log. It is plain data, so that it can go to another thread. */
export interface Admission {
  batch: number
  reading: ReadOptions
  expiredBefore: number
  timezone: string
  /** The keys of the traces that have reached their limit. */
  fullTraces: ReadonlySet<number>
}

/** A request's body, or the next part of a file that is known by a number. */
export type Input = { bytes: Uint8Array; encoding: Encoding } | (FilePart & { file: number })

export interface Admitted {
  accepted: number
  problems: Problem[]
}

/** Decodes and validates spans, and gathers them as rows of the log. */
export class Encoder {
  readonly #rows = new BlockBuilder<Span>({ ...SPAN_FIELDS, batch: wide(() => this.#batch) })
  readonly #files = new Map<number, FileDecoder>()
  #batch = 0

  /** It uses up the bytes. */
  add(input: Input, admission: Admission): Admitted {
    if ('file' in input) return this.#addPart(input, admission)
    try {
      return this.#addSpans(decodeRequest(asBuffer(input.bytes), input.encoding), admission)
    } finally {
      free(input.bytes)
    }
  }

  /** For a file that has ended, or been given up. */
  forget(file: number): void {
    this.#files.delete(file)
  }

  /** The rows since the last call. */
  take(): NativeBlock {
    return this.#rows.take()
  }

  #addPart(part: FilePart & { file: number }, admission: Admission): Admitted {
    const decoder = this.#files.get(part.file) ?? new FileDecoder()
    this.#files.set(part.file, decoder)
    const pieces = Array.from(decoder.decode(part), (piece) => this.#addSpans(piece, admission))
    return {
      accepted: pieces.reduce((total, { accepted }) => total + accepted, 0),
      problems: pieces.flatMap(({ problems }) => problems),
    }
  }

  #addSpans({ spans: raws, problems }: Decoded, admission: Admission): Admitted {
    const spans: Span[] = []
    for (const raw of raws) {
      try {
        spans.push(admitted(readSpan(raw, admission.reading), admission))
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        problems.push({ line: raw.line, cause: error.message })
      }
    }
    this.#batch = admission.batch
    this.#rows.add(spans)
    return { accepted: spans.length, problems }
  }
}

function admitted(span: Span, { expiredBefore, timezone, fullTraces }: Admission): Span {
  if (span.startMs < expiredBefore) {
    const day = dayOf(expiredBefore, timezone)
    throw new UserError(
      `the span is from before ${day}, and those days have expired (retention_days), so their totals are final`,
    )
  }
  if (fullTraces.size > 0 && fullTraces.has(keyOf(span.traceId))) {
    throw new UserError(
      `trace ${span.traceId} has reached the limit of ${displayCount(MAX_TRACE_SPANS)} spans; start a new trace for each run`,
    )
  }
  return span
}
