/*
 * Columns in ClickHouse's Native format. Parsing text took ClickHouse several times longer than storing it,
 * above all for LowCardinality columns, whose dictionaries this format sends ready-made.
 */

/** The values of one column, held outside the JavaScript heap. */
export interface Column<Value> {
  readonly type: string
  /** What comes before any data, even when the column is nested in a map. */
  readonly prefix: Uint8Array[]
  add(values: readonly Value[]): void
  at(row: number): Value
  data(): Uint8Array[]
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

/** 32-bit words that start as zero, and grow. */
export class Words {
  items: Uint32Array
  length = 0

  constructor(capacity: number) {
    this.items = new Uint32Array(capacity)
  }

  /** Makes room for `count` more, and returns where they start. */
  extend(count: number): number {
    this.length += count
    if (this.length > this.items.length) {
      const larger = new Uint32Array(2 * this.length)
      larger.set(this.items)
      this.items = larger
    }
    return this.length - count
  }

  used(): Uint32Array {
    return this.items.subarray(0, this.length)
  }
}
