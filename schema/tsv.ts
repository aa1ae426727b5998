const TAB = 0x09
const NEWLINE = 0x0a
const QUOTE = 0x27
const BACKSLASH = 0x5c
const ZERO = 0x30
const ESCAPES: Record<string, string> = { '\\': '\\\\', "'": "\\'", '\t': '\\t', '\n': '\\n', '\r': '\\r' }

/** Writes ClickHouse's TabSeparated rows straight into bytes: the hot path builds no strings. */
export class TsvWriter {
  #bytes: Buffer
  #length = 0

  constructor(expectedBytes = 16_384) {
    this.#bytes = Buffer.allocUnsafe(expectedBytes)
  }

  text(value: string): this {
    this.#reserve(value.length * 3 + 1)
    this.#escaped(value)
    this.#bytes[this.#length++] = TAB
    return this
  }

  /** A whole number from 0 to 2^53. */
  integer(value: number): this {
    this.#reserve(24)
    this.#digits(value)
    this.#bytes[this.#length++] = TAB
    return this
  }

  flag(value: boolean): this {
    return this.integer(value ? 1 : 0)
  }

  /** Picodollars, for a Decimal column of scale 12. */
  usd(picodollars: bigint): this {
    return picodollars === 0n ? this.integer(0) : this.text(`${picodollars}e-12`)
  }

  /** Epoch milliseconds, for a DateTime64(3) column. */
  time(epochMs: number): this {
    this.#reserve(24)
    this.#digits(Math.floor(epochMs / 1000))
    const point = this.#length
    this.#digits(1000 + (epochMs % 1000))
    this.#bytes[point] = 0x2e
    this.#bytes[this.#length++] = TAB
    return this
  }

  /** Key, value, key, value, for a Map column. */
  map(pairs: readonly (string | number)[]): this {
    this.#reserve(3)
    this.#bytes[this.#length++] = 0x7b
    for (let index = 0; index < pairs.length; index++) {
      const item = pairs[index] as string | number
      this.#reserve(typeof item === 'number' ? 24 : item.length * 3 + 5)
      if (index > 0) this.#bytes[this.#length++] = index % 2 === 1 ? 0x3a : 0x2c
      if (typeof item === 'number') {
        this.#digits(item)
      } else {
        this.#bytes[this.#length++] = QUOTE
        this.#escaped(item)
        this.#bytes[this.#length++] = QUOTE
      }
    }
    this.#bytes[this.#length++] = 0x7d
    this.#bytes[this.#length++] = TAB
    return this
  }

  endRow(): void {
    this.#bytes[this.#length - 1] = NEWLINE
  }

  get byteLength(): number {
    return this.#length
  }

  finish(): Buffer {
    return this.#bytes.subarray(0, this.#length)
  }

  #escaped(value: string): void {
    const bytes = this.#bytes
    let at = this.#length
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index)
      if (code < 0x20 || code > 0x7e || code === BACKSLASH || code === QUOTE) {
        const rest = value.slice(index).replace(/[\\'\t\n\r]/g, (character) => ESCAPES[character] as string)
        at += bytes.write(rest, at)
        break
      }
      bytes[at++] = code
    }
    this.#length = at
  }

  #digits(value: number): void {
    if (value < 10) {
      this.#bytes[this.#length++] = ZERO + value
    } else if (value < 1e9) {
      let width = 2
      for (let limit = 100; value >= limit; limit *= 10) width++
      this.#padded(value, width)
    } else {
      // Nine digits at a time stay in integer arithmetic.
      const high = Math.floor(value / 1e9)
      this.#digits(high)
      this.#padded(value - high * 1e9, 9)
    }
  }

  #padded(value: number, width: number): void {
    const bytes = this.#bytes
    let rest = value | 0
    for (let at = this.#length + width - 1; at >= this.#length; at--) {
      const next = (rest / 10) | 0
      bytes[at] = ZERO + rest - next * 10
      rest = next
    }
    this.#length += width
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return
    const larger = Buffer.allocUnsafe(2 * (this.#length + count))
    this.#bytes.copy(larger, 0, 0, this.#length)
    this.#bytes = larger
  }
}
