import { Unreadable } from './batch.ts'
import { MAX_ID_LENGTH } from './limits.ts'
import type { StringCache } from './string-cache.ts'

const VARINT = 0
const FIXED64 = 1
const DELIMITED = 2
const FIXED32 = 5

const HEX = Uint8Array.from('0123456789abcdef', (letter) => letter.charCodeAt(0))
const digit = (word: number, shift: number): number => HEX[(word >>> shift) & 15] as number

/** A bounds-checked cursor over protobuf bytes. Each read takes the end of the message that it must stay in. */
export class Wire {
  readonly body: Buffer
  readonly view: DataView
  at = 0
  readonly #origin: number

  /** `origin` is the body's offset in its file, for messages. */
  constructor(body: Buffer, origin: number) {
    this.body = body
    this.view = new DataView(body.buffer, body.byteOffset, body.length)
    this.#origin = origin
  }

  place(at: number): string {
    return `byte ${this.#origin + at}`
  }

  /** Exact up to 2^53. */
  varint(end: number): number {
    const at = this.at
    if (at < end) {
      const byte = this.body[at] as number
      if (byte < 0x80) {
        this.at = at + 1
        return byte
      }
    }
    return this.#longVarint(end)
  }

  /** Reads a length and gives the end of the field, leaving the cursor at its start. */
  fieldEnd(end: number): number {
    const length = this.varint(end)
    if (length > end - this.at) throw this.#cutOff()
    return (this.at + length) | 0
  }

  /** Moves past a field of fixed size and gives its start. */
  fixed(size: number, end: number): number {
    const at = this.at
    if (size > end - at) throw this.#cutOff()
    this.at = at + size
    return at
  }

  skip(tag: number, end: number): void {
    const type = tag < 8 ? -1 : tag & 7
    if (type === DELIMITED) this.at = this.fieldEnd(end)
    else if (type === VARINT) this.varint(end)
    else if (type === FIXED64) this.fixed(8, end)
    else if (type === FIXED32) this.fixed(4, end)
    else throw new Unreadable(`${this.place(this.at - 1)} is not a protobuf field`)
  }

  int64(end: number): number | string {
    const start = this.at
    const value = this.varint(end)
    if (value <= Number.MAX_SAFE_INTEGER) return value
    let bits = 0n
    for (let at = this.at - 1; at >= start; at--) bits = (bits << 7n) | BigInt(this.view.getUint8(at) & 0x7f)
    const exact = BigInt.asIntN(64, bits)
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact.toString()
  }

  /** Floors fixed64 nanoseconds. 2^32 = 4294e6 + 967296, which keeps every term below 2^53. */
  milliseconds(end: number): number {
    const at = this.fixed(8, end)
    const upper = this.view.getUint32(at + 4, true)
    return upper * 4294 + Math.floor((upper * 967_296 + this.view.getUint32(at, true)) / 1e6)
  }

  string(cache: StringCache, end: number): string {
    const stop = this.fieldEnd(end)
    const start = this.at
    this.at = stop
    return cache.read(this.body, this.view, start, stop)
  }

  /** An id in hex; '' when it is empty or all zeros. */
  id(end: number): string {
    const stop = this.fieldEnd(end)
    const start = this.at
    this.at = stop
    if (stop - start === 8) return hex64(this.view.getInt32(start), this.view.getInt32(start + 4))
    if (stop - start > MAX_ID_LENGTH / 2) throw new Unreadable(`the id at ${this.place(start)} is too long`)
    for (let at = start; at < stop; at++) if (this.body[at] !== 0) return this.body.toString('hex', start, stop)
    return ''
  }

  #longVarint(end: number): number {
    let value = 0
    for (let scale = 1, size = 0; size < 10; scale *= 128, size++) {
      if (this.at >= end) throw this.#cutOff()
      const byte = this.body[this.at++] as number
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
    throw new Unreadable(`the number before ${this.place(this.at)} is longer than protobuf allows`)
  }

  #cutOff(): Unreadable {
    return new Unreadable(`the protobuf field at ${this.place(this.at)} runs past the end of its message`)
  }
}

/** Several times quicker than `toString('hex')` for eight bytes. */
function hex64(a: number, b: number): string {
  if ((a | b) === 0) return ''
  // biome-ignore format: a row for each word
  return String.fromCharCode(
    digit(a, 28), digit(a, 24), digit(a, 20), digit(a, 16), digit(a, 12), digit(a, 8), digit(a, 4), digit(a, 0),
    digit(b, 28), digit(b, 24), digit(b, 20), digit(b, 16), digit(b, 12), digit(b, 8), digit(b, 4), digit(b, 0),
  )
}
