import { UserError } from '../../config/errors.ts'
import { MAX_ATTRIBUTES_PER_SPAN, MAX_VALUE_DEPTH, type Quota } from './limits.ts'
import type { Decoded, Problem, RawSpan } from './raw-span.ts'

/** Thrown for input that cannot be read. Not an `Error`: a stack for each bad span would cost more than decoding. */
export class Unreadable {
  readonly cause: string

  constructor(cause: string) {
    this.cause = cause
  }
}

/** The cause of an `Unreadable`; anything else is thrown on. */
export function causeOf(thrown: unknown): string {
  if (thrown instanceof Unreadable) return thrown.cause
  throw thrown
}

export function describe({ line, cause }: Problem): string {
  return line ? `line ${line}: ${cause}` : cause
}

export function checkValueDepth(depth: number): void {
  if (depth > MAX_VALUE_DEPTH) throw new Unreadable(`an attribute is nested more than ${MAX_VALUE_DEPTH} deep`)
}

export function checkAttributeCount(count: number): void {
  if (count > MAX_ATTRIBUTES_PER_SPAN) throw new Unreadable(`it has more than ${MAX_ATTRIBUTES_PER_SPAN} attributes`)
}

/** Collects what one request, or one record of a file, gives. Throws `UserError` past its quota. */
export class Batch implements Decoded {
  readonly spans: RawSpan[] = []
  readonly problems: Problem[] = []
  /** Whether any of the input was in a known format, even if it gave no span. */
  recognised = false
  /** Whether lines of a log that are not steps were passed over. */
  hasLogLines = false
  readonly #quota: Quota
  #values = 0

  constructor(quota: Quota) {
    this.#quota = quota
  }

  add(span: RawSpan): void {
    if (this.spans.length === this.#quota.spans) throw this.#tooMany('spans')
    this.spans.push(span)
  }

  reject(line: number, cause: string): void {
    const [first] = this.problems
    if (first && this.problems.length === this.#quota.problems) {
      const { of, problems } = this.#quota
      throw new UserError(`The ${of} has more than ${problems} unreadable parts. The first: ${describe(first)}`)
    }
    this.problems.push({ line, cause })
  }

  countValues(count: number): void {
    this.#values += count
    if (this.#values > this.#quota.values) throw this.#tooMany('values')
  }

  #tooMany(what: 'spans' | 'values'): UserError {
    const quota = this.#quota
    return new UserError(`The ${quota.of} has more than ${quota[what]} ${what}. Use smaller batches.`, 'too_large')
  }
}

/** One unit of input, ready to be decoded. */
export interface SourceRecord {
  line: number
  decode(batch: Batch): void
}

/** Cuts a stream into records. The bytes past `consumed` must start the next window. */
export interface Splitter {
  split(window: Buffer, isLast: boolean): Iterable<SourceRecord>
  readonly consumed: number
}

export function unreadableRecord(line: number, cause: string): SourceRecord {
  return { line, decode: (batch) => batch.reject(line, cause) }
}
