import { type Batch, type SourceRecord, type Splitter, unreadableRecord } from './batch.ts'
import { decodeJsonRecord } from './json-record.ts'
import { CLOSE_LIST, CLOSE_OBJECT, COMMA, NEWLINE, OPEN_OBJECT, type Scan, scanObject } from './json-scan.ts'
import { MAX_JSON_DEPTH, MAX_RECORD_BYTES, MIB } from './limits.ts'
import { isOtherLogText } from './plain/step-log.ts'

/** How much of a record's start is looked at to tell what it is. */
const PEEK_BYTES = 512
const BOM = 0xefbbbf
const SCALAR_ITEM = /^(?:null|true|false|-?[\d.]+|"(?:[^"\\\n]|\\.)*")(?=\s*[,\]])/
/** Not every bracket opens a list: `[INFO]` starts a line of a log. */
const LIST_START = /^\[\s*(?:[[{\]"]|(?:null|true|false|\d+)\s*,|$)/
const INDENTED_START = /^\{[ \t\r]*\n/
const ENVELOPE_START = /^\{\s*"resource(?:S|_s)pans"\s*:\s*(?=\[)/
const ANY_INDENT = Number.POSITIVE_INFINITY
/** However small, a record is as much work as this many values. */
const RECORD_WEIGHT = 16
const TOO_DEEP = `the JSON is nested more than ${MAX_JSON_DEPTH} deep`
const NOT_AN_OBJECT = 'expected a JSON object, which starts with "{"'

/**
 * Cuts JSON text into its outermost objects, whether they stand one a line, span many lines or sit in a list.
 * After damage it resumes at the next line, or for indented JSON at the next object that is indented no further.
 */
export class JsonSplitter implements Splitter {
  consumed = 0
  readonly #wholeDocumentBytes: number
  #line = 1
  // Both are offsets into the current window, and can lie before it.
  #lineStart = 0
  /** Text up to here was once taken for part of a broken record. It is read warily, so that no byte is read thrice. */
  #waryUntil = 0
  #openLists = 0
  #hasOpenedEnvelope = false
  /** The last record's indentation, if it was spread over lines. */
  #indent = ANY_INDENT
  #skipping: 'no' | 'line' | 'to sibling' = 'no'

  /** An OTLP document above `wholeDocumentBytes` is read by its `resourceSpans`. */
  constructor(wholeDocumentBytes: number) {
    this.#wholeDocumentBytes = wholeDocumentBytes
  }

  *split(window: Buffer, isLast: boolean): Iterable<SourceRecord> {
    this.#lineStart -= this.consumed
    this.#waryUntil -= this.consumed
    this.consumed = 0
    const stop = isLast ? window.length : window.length - PEEK_BYTES
    while (this.#seekRecord(window, stop)) {
      const start = this.consumed
      const record = window[start] === OPEN_OBJECT ? this.#takeObject(window, isLast) : this.#takeOther(window)
      if (record) yield record
      else if (this.consumed === start) return
    }
    if (isLast && this.#openLists > 0) yield unreadableRecord(this.#line, 'the JSON is cut off: a list is never closed')
  }

  /** Moves past what stands between records. False when the window holds no further one. */
  #seekRecord(window: Buffer, stop: number): boolean {
    let at = this.consumed
    for (; at < stop; at++) {
      const byte = window[at] as number
      if (byte === NEWLINE) {
        this.#line++
        this.#lineStart = at + 1
        if (this.#skipping === 'line') this.#skipping = this.#indent === ANY_INDENT ? 'no' : 'to sibling'
      } else if (byte === 0x20 || byte === 0x09 || byte === 0x0d || this.#skipping === 'line') continue
      else if (this.#skipping === 'to sibling') {
        this.#skipping = byte === OPEN_OBJECT && at - this.#lineStart <= this.#indent ? 'no' : 'line'
        if (this.#skipping === 'no') break
      } else if (byte === CLOSE_LIST) this.#openLists = Math.max(0, this.#openLists - 1)
      else if (byte === 0xef && at + 3 <= window.length && window.readUIntBE(at, 3) === BOM) at += 2
      else if (byte !== COMMA && !(byte === CLOSE_OBJECT && this.#hasOpenedEnvelope)) break
    }
    this.consumed = at
    return at < stop
  }

  #takeObject(window: Buffer, isLast: boolean): SourceRecord | undefined {
    const start = this.consumed
    const line = this.#line
    // The next window probably ends this line, and it would be scanned again there.
    const mayWait = !isLast && start === this.#lineStart && window.length - start < MIB
    if (mayWait && !window.includes(NEWLINE, start)) return undefined
    const head = window.toString('latin1', start, start + PEEK_BYTES)
    const envelope = ENVELOPE_START.exec(head)?.[0]
    const limit = start + (envelope ? this.#wholeDocumentBytes : MAX_RECORD_BYTES)
    this.#indent = INDENTED_START.test(head) ? start - this.#lineStart : ANY_INDENT
    const scan = scanObject(window, start, Math.min(limit, window.length), start < this.#waryUntil ? this.#indent : -1)

    if (scan.outcome === 'closed') {
      this.#advance(scan)
      return {
        line,
        decode(batch) {
          batch.countValues(RECORD_WEIGHT + scan.values)
          decodeJsonRecord(window.toString('utf8', start, scan.end), scan.hasOddNumber, line, batch)
        },
      }
    }
    if (scan.outcome === 'too deep') return this.#skip(TOO_DEEP, scan.end)
    if (scan.outcome === 'broken' || (isLast && window.length < limit))
      return this.#skip('the JSON record is cut off, or lacks a quote or a bracket', scan.end)
    if (window.length < limit) return undefined
    if (!envelope) return this.#skip(`the record is cut off, or is larger than ${MAX_RECORD_BYTES / MIB} MiB`, scan.end)
    this.#hasOpenedEnvelope = true
    this.#advance(scanObject(window, start, start + envelope.length, -1))
    return undefined
  }

  #takeOther(window: Buffer): SourceRecord {
    const line = this.#line
    const head = window.toString('latin1', this.consumed, this.consumed + PEEK_BYTES)
    if (LIST_START.test(head)) {
      if (++this.#openLists > MAX_JSON_DEPTH) return this.#skip(TOO_DEEP, 0)
      this.consumed++
      return { line, decode: (batch) => batch.countValues(RECORD_WEIGHT) }
    }
    const scalar = this.#openLists > 0 ? SCALAR_ITEM.exec(head)?.[0] : undefined
    if (scalar) {
      this.consumed += scalar.length
      return unreadableRecord(line, NOT_AN_OBJECT)
    }
    const record = this.#skip(NOT_AN_OBJECT, 0)
    return isOtherLogText(head.split('\n', 1)[0] ?? '') ? { line, decode: passOverLogLine } : record
  }

  #advance(scan: Scan): void {
    this.consumed = scan.end
    this.#line += scan.newlines
    if (scan.newlines > 0) this.#lineStart = scan.lineStart
  }

  #skip(cause: string, readUntil: number): SourceRecord {
    this.#waryUntil = Math.max(this.#waryUntil, readUntil - 1)
    this.#skipping = 'line'
    this.#openLists = 0
    this.consumed++
    return unreadableRecord(this.#line, cause)
  }
}

function passOverLogLine(batch: Batch): void {
  batch.countValues(RECORD_WEIGHT)
  batch.hasLogLines = true
}
