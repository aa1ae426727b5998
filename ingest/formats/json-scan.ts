import { MAX_JSON_DEPTH } from './limits.ts'

export const NEWLINE = 0x0a
const SPACE = 0x20
export const COMMA = 0x2c
const OPEN_LIST = 0x5b
export const CLOSE_LIST = 0x5d
export const OPEN_OBJECT = 0x7b
export const CLOSE_OBJECT = 0x7d
const QUOTE = 0x22
const COLON = 0x3a
const BACKSLASH = 0x5c
const ZERO = 0x30
const NINE = 0x39
const CAPITAL_I = 0x49
const CAPITAL_N = 0x4e
const SAFE_DIGITS = 15

/** The open bracket at each depth. */
const brackets = new Uint8Array(MAX_JSON_DEPTH + 1)

export interface Scan {
  outcome: 'closed' | 'unfinished' | 'broken' | 'too deep'
  end: number
  newlines: number
  /** Where its last line starts; only set when it has newlines. */
  lineStart: number
  /** About how many values parsing it would allocate. */
  values: number
  /** Whether it may hold an integer that parsing would round, or the `NaN` or `Infinity` that Python writes. */
  hasOddNumber: boolean
}

/**
 * Finds the end of the object at `start` without parsing it. A line that opens an object where none can stand, or is
 * indented no more than `siblingIndent`, shows that this one was cut off.
 */
export function scanObject(bytes: Buffer, start: number, stop: number, siblingIndent: number): Scan {
  let outcome: Scan['outcome'] = 'unfinished'
  let at = start
  let depth = 0
  let values = 0
  let newlines = 0
  let lineStart = 0
  let digits = 0
  let hasOddNumber = false
  let previous = COMMA
  let startsLine = false

  while (at < stop) {
    let byte = bytes[at++] as number
    if (byte <= SPACE) {
      if (byte === NEWLINE) {
        newlines++
        lineStart = at
        startsLine = true
      }
      continue
    }
    if (byte === QUOTE) {
      while (at < stop) {
        byte = bytes[at++] as number
        if (byte > QUOTE) {
          if (byte === BACKSLASH && bytes[at] !== NEWLINE) at++
        } else if (byte === QUOTE || byte === NEWLINE) break
      }
      if (byte === NEWLINE) {
        outcome = 'broken'
        break
      }
    } else if (byte === COMMA) values++
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (startsLine && (at - 1 - lineStart <= siblingIndent || !expectsValue(previous, depth))) {
        outcome = 'broken'
        break
      }
      values++
      if (++depth > MAX_JSON_DEPTH) {
        outcome = 'too deep'
        break
      }
      brackets[depth] = byte
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (--depth === 0) {
        outcome = 'closed'
        break
      }
    } else if (byte >= ZERO && byte <= NINE) {
      digits = previous >= ZERO && previous <= NINE ? digits + 1 : 1
      if (digits > SAFE_DIGITS) hasOddNumber = true
    } else if (byte === CAPITAL_N || byte === CAPITAL_I) hasOddNumber = true
    previous = byte
    startsLine = false
  }
  return { outcome, end: at, newlines, lineStart, values, hasOddNumber }
}

function expectsValue(previous: number, depth: number): boolean {
  return previous === COLON || previous === OPEN_LIST || (previous === COMMA && brackets[depth] === OPEN_LIST)
}
