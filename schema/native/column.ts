/*
 * Columns in ClickHouse's Native format. Parsing text took ClickHouse several times longer than storing it,
 * above all for LowCardinality columns, whose dictionaries this format sends ready-made.
 */

/** Gathers the values of one column outside the JavaScript heap. */
export interface Column<Value> {
  readonly type: string
  /** What comes before any data, even when the column is nested in a map. */
  readonly prefix: Uint8Array[]
  add(values: readonly Value[]): void
  data(): Uint8Array[]
  /** Forgets the values, and keeps their room. */
  clear(): void
}

export function varint(value: number): Uint8Array {
  return value < 0x80 ? Uint8Array.of(value) : Uint8Array.of((value & 0x7f) | 0x80, ...varint(value >>> 7))
}

export function encodeString(value: string): Uint8Array[] {
  const bytes = Buffer.from(value)
  return [varint(bytes.length), bytes]
}

export function int64s(...values: number[]): Uint8Array {
  return bytesOf(BigInt64Array.from(values, BigInt))
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength)
}

/** 32-bit words that grow. */
export class Words {
  items = new Uint32Array(0)
  length = 0

  /** Makes room for `count` more, and returns where they start. */
  extend(count: number): number {
    this.length += count
    if (this.length > this.items.length) {
      // An even count, so that 64-bit integers can be laid over them.
      const larger = new Uint32Array(2 * Math.ceil(0.7 * this.length))
      larger.set(this.items)
      this.items = larger
    }
    return this.length - count
  }

  /** The words in use, as integers of this many bytes each. */
  bytes(width: 1 | 2 | 4 = 4): Uint8Array {
    const words = this.items.subarray(0, this.length)
    return bytesOf(width === 4 ? words : width === 2 ? new Uint16Array(words) : new Uint8Array(words))
  }
}
