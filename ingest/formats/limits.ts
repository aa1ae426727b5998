export const MIB = 1024 * 1024

/** A request body, after decompression. */
export const MAX_REQUEST_BYTES = 64 * MIB
/** One record of a file: a JSON line or document, a framed request, or one `resourceSpans` entry of a larger one. */
export const MAX_RECORD_BYTES = 256 * MIB
/** Lists and maps inside one attribute value. */
export const MAX_VALUE_DEPTH = 64
/** Brackets in a JSON record. OTLP spends four on each level of a value. */
export const MAX_JSON_DEPTH = 512
/** Libraries that flatten a conversation write several attributes for each message. */
export const MAX_ATTRIBUTES_PER_SPAN = 16_384
/** Characters of a trace or span id. */
export const MAX_ID_LENGTH = 256
/** Later events are not read. */
export const MAX_EVENTS_PER_SPAN = 1024

/** Bytes alone do not bound the work: an empty span or value takes two or three. */
export interface Quota {
  of: string
  spans: number
  values: number
  problems: number
}

export const REQUEST_QUOTA: Quota = { of: 'request', spans: 250_000, values: 8_000_000, problems: 10_000 }
export const RECORD_QUOTA: Quota = { of: 'record', spans: 1_000_000, values: 32_000_000, problems: 100_000 }
