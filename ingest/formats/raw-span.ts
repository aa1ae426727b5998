/** Long text, left undecoded in the request body until something asks for it. */
export class LongText {
  readonly #body: Buffer
  readonly #start: number
  readonly #end: number

  constructor(body: Buffer, start: number, end: number) {
    this.#body = body
    this.#start = start
    this.#end = end
  }

  get byteLength(): number {
    return this.#end - this.#start
  }

  bytes(): Buffer {
    return this.#body.subarray(this.#start, this.#end)
  }

  toString(): string {
    return this.#body.toString('utf8', this.#start, this.#end)
  }
}

/** Binary formats give `LongText` above this many bytes. Text formats give strings of any length. */
export const LONG_TEXT_BYTES = 128

/** Integers beyond 2^53 are decimal strings. */
export type AttributeValue =
  string | number | boolean | null | LongText | AttributeValue[] | { [key: string]: AttributeValue }

/** Parallel arrays rather than a map: the dialects read them in one pass. */
export interface Attributes {
  keys: string[]
  values: AttributeValue[]
}

export interface RawEvent {
  name: string
  timeMs: number
  attributes: Attributes
}

/** A span as any format delivers it, before a dialect has said what it means. */
export interface RawSpan {
  /** Lower case. `parentId` is '' for a root. */
  traceId: string
  spanId: string
  parentId: string
  name: string
  /** Whole epoch milliseconds; 0 when absent. */
  startMs: number
  endMs: number
  failed: boolean
  /** The instrumentation scope's name. */
  scope: string
  /** The same object for all spans of one resource. */
  resource: Attributes
  attributes: Attributes
  /** Decodes on demand; `null` when the span has none. */
  events: (() => RawEvent[]) | null
  /** Where its record starts in a text file; 0 in binary input. */
  line: number
}

/** A record that could not be read. */
export interface Problem {
  line: number
  cause: string
}

export interface Decoded {
  spans: RawSpan[]
  problems: Problem[]
}
