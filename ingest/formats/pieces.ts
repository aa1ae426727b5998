import type { Batch } from './batch.ts'
import type { Decoded, Problem } from './raw-span.ts'

const PIECE_SIZE = 2048
const MAX_HELD_PROBLEMS = 100

/** Regroups a file's records into pieces. Problems wait for the first span: a file of another kind gets only one. */
export class Pieces {
  #piece: Decoded = { spans: [], problems: [] }
  #hasLogLines = false
  #recognised = false
  #hasSpans = false
  #unlisted = 0
  #firstUnlistedLine = 0;

  *add(batch: Batch): Iterable<Decoded> {
    this.#hasLogLines ||= batch.hasLogLines
    this.#recognised ||= batch.recognised
    if (!this.#hasSpans && batch.spans.length > 0) {
      this.#hasSpans = true
      this.#countUnlisted()
    }
    for (const problem of batch.problems) {
      if (this.#hasSpans || this.#piece.problems.length < MAX_HELD_PROBLEMS) {
        if (this.#piece.problems.push(problem) >= PIECE_SIZE) yield* this.flush()
      } else if (this.#unlisted++ === 0) this.#firstUnlistedLine = problem.line
    }
    for (const span of batch.spans) if (this.#piece.spans.push(span) >= PIECE_SIZE) yield* this.flush()
  }

  *flush(): Iterable<Decoded> {
    const piece = this.#piece
    if (!this.#hasSpans || piece.spans.length + piece.problems.length === 0) return
    this.#piece = { spans: [], problems: [] }
    yield piece
  }

  /** `damage` is a fault of the file's compression. */
  *finish(damage: string | undefined): Iterable<Decoded> {
    const piece = this.#piece
    const isForeign = !this.#recognised && (piece.problems.length > 0 || this.#hasLogLines)
    if (isForeign) piece.problems = damage ? [] : [foreignFile(piece.problems)]
    else this.#countUnlisted()
    if (damage) piece.problems.push({ line: 0, cause: damage })
    if (piece.spans.length + piece.problems.length > 0) yield piece
  }

  #countUnlisted(): void {
    if (this.#unlisted === 0) return
    const cause = `${this.#unlisted} more records from here on cannot be read either`
    this.#piece.problems.push({ line: this.#firstUnlistedLine, cause })
    this.#unlisted = 0
  }
}

function foreignFile([first]: Problem[]): Problem {
  const reason = first?.cause ?? 'no line of this log is a step, with agent_run_id and step_index'
  return {
    line: first?.line ?? 1,
    cause: `no spans found: ${reason}. A file must be OTLP protobuf or UTF-8 JSON, plain or gzipped`,
  }
}
