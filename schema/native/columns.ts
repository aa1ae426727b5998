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

const WORD = 2 ** 32

export function varint(value: number): Uint8Array {
  return value < 0x80 ? Uint8Array.of(value) : Uint8Array.of((value & 0x7f) | 0x80, ...varint(value >>> 7))
}

export function encodeString(value: string): Uint8Array[] {
  const bytes = Buffer.from(value)
  return [varint(bytes.length), bytes]
}

function int64s(...values: number[]): Uint8Array {
  return bytesOf(BigInt64Array.from(values, BigInt))
}

function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength)
}

/** 32-bit words that start as zero, and grow. */
class Words {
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

/** UInt8 or UInt32, and Date as days since 1970. */
export class Integers implements Column<number> {
  readonly type: string
  readonly prefix = []
  readonly #words: Words

  constructor(rows: number, type: 'UInt8' | 'Date' | 'UInt32') {
    this.type = type
    this.#words = new Words(rows)
  }

  add(values: readonly number[]): void {
    const count = values.length
    const start = this.#words.extend(count)
    const { items } = this.#words
    for (let index = 0; index < count; index++) items[start + index] = values[index] as number
  }

  at(row: number): number {
    return this.#words.items[row] as number
  }

  data(): Uint8Array[] {
    const words = this.#words.used()
    return [
      bytesOf(this.type === 'UInt32' ? words : this.type === 'Date' ? new Uint16Array(words) : new Uint8Array(words)),
    ]
  }
}

/** Whole numbers up to 2^53, as UInt64 or as a time in milliseconds. */
export class WideIntegers implements Column<number> {
  readonly type: string
  readonly prefix = []
  readonly #halves: Words

  constructor(rows: number, type: 'UInt64' | "DateTime64(3, 'UTC')" = 'UInt64') {
    this.type = type
    this.#halves = new Words(2 * rows)
  }

  add(values: readonly number[]): void {
    const count = values.length
    const start = this.#halves.extend(2 * count)
    const { items } = this.#halves
    for (let index = 0; index < count; index++) {
      const value = values[index] as number
      const high = Math.floor(value / WORD)
      items[start + 2 * index] = value - high * WORD
      items[start + 2 * index + 1] = high
    }
  }

  at(row: number): number {
    const { items } = this.#halves
    return (items[2 * row] as number) + (items[2 * row + 1] as number) * WORD
  }

  data(): Uint8Array[] {
    return [bytesOf(this.#halves.used())]
  }
}

/** Picodollars are a decimal of scale 12 as it is stored. */
export class Picodollars implements Column<bigint> {
  readonly type = 'Decimal(18, 12)'
  readonly prefix = []
  readonly #halves: Words
  #values: BigInt64Array = new BigInt64Array()

  constructor(rows: number) {
    this.#halves = new Words(2 * rows)
  }

  add(values: readonly bigint[]): void {
    const count = values.length
    const start = this.#halves.extend(2 * count) / 2
    const items = new BigInt64Array(this.#halves.items.buffer)
    for (let index = 0; index < count; index++) items[start + index] = values[index] as bigint
    this.#values = items
  }

  at(row: number): bigint {
    const { items } = this.#halves
    return items[2 * row] === 0 && items[2 * row + 1] === 0 ? 0n : (this.#values[row] as bigint)
  }

  data(): Uint8Array[] {
    return [bytesOf(this.#halves.used())]
  }
}

/** Each value after its length in bytes. */
export class Strings implements Column<string> {
  readonly type = 'String'
  readonly prefix = []
  readonly #starts: Words
  #bytes: Buffer
  #length = 0

  constructor(rows: number) {
    this.#starts = new Words(rows)
    this.#bytes = Buffer.allocUnsafe(20 * rows)
  }

  add(values: readonly string[]): void {
    const count = values.length
    const start = this.#starts.extend(count)
    const starts = this.#starts.items
    for (let index = 0; index < count; index++) {
      starts[start + index] = this.#length
      this.#write(values[index] as string)
    }
  }

  at(row: number): string {
    const bytes = this.#bytes
    let start = this.#starts.items[row] as number
    if (bytes[start] === 0) return ''
    while ((bytes[start++] as number) >= 0x80);
    return bytes.toString('utf8', start, row + 1 < this.#starts.length ? this.#starts.items[row + 1] : this.#length)
  }

  data(): Uint8Array[] {
    return [this.#bytes.subarray(0, this.#length)]
  }

  #write(value: string): void {
    const { length } = value
    if (this.#length + 3 * length + 5 > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(2 * (this.#length + 3 * length + 5))
      this.#bytes.copy(larger, 0, 0, this.#length)
      this.#bytes = larger
    }
    const bytes = this.#bytes
    const start = this.#length + 1
    // Short ASCII text, which is nearly all, is its own encoding and quicker to copy here than in a native call.
    let seen = length
    bytes[start - 1] = length
    for (let index = 0; index < length; index++) {
      const code = value.charCodeAt(index)
      seen |= code
      bytes[start + index] = code
    }
    if (seen < 0x80) this.#length = start + length
    else for (const piece of encodeString(value)) this.#length += Buffer.from(piece).copy(bytes, this.#length)
  }
}

const SHARED_DICTIONARIES_VERSION = 1
const KEYS_COME_WITH_BLOCK = (1 << 9) | (1 << 10)

/** A dictionary, and an index into it for each row. */
export class Labels implements Column<string> {
  readonly type = 'LowCardinality(String)'
  readonly prefix = [int64s(SHARED_DICTIONARIES_VERSION)]
  readonly #keys = ['']
  readonly #indexOf = new Map<string, number>()
  readonly #indexes: Words

  constructor(rows: number) {
    this.#indexes = new Words(rows)
  }

  add(values: readonly string[]): void {
    const count = values.length
    const start = this.#indexes.extend(count)
    const { items } = this.#indexes
    let last = ''
    let lastIndex = 0
    for (let at = 0; at < count; at++) {
      const value = values[at] as string
      if (value.length === 0) continue
      if (value !== last) {
        last = value
        lastIndex = this.#indexOf.get(value) ?? this.#newKey(value)
      }
      items[start + at] = lastIndex
    }
  }

  at(row: number): string {
    return this.#keys[this.#indexes.items[row] as number] as string
  }

  data(): Uint8Array[] {
    const indexes = this.#indexes.used()
    if (indexes.length === 0) return []
    const size = this.#keys.length
    const keys = new Strings(size)
    keys.add(this.#keys)
    const [widthCode, sized] = size <= 0x100 ? [0, new Uint8Array(indexes)] : [2, indexes]
    return [int64s(KEYS_COME_WITH_BLOCK | widthCode, size), ...keys.data(), int64s(indexes.length), bytesOf(sized)]
  }

  #newKey(value: string): number {
    this.#indexOf.set(value, this.#keys.length)
    return this.#keys.push(value) - 1
  }
}

type Pairs<Value> = readonly (string | Value)[]

const NO_PAIRS: readonly never[] = []

/** A Map with label keys, from key, value, key, value. */
export class Maps<Value> implements Column<Pairs<Value>> {
  readonly type: string
  readonly prefix: Uint8Array[]
  readonly #ends: Words
  readonly #keys: Labels
  readonly #values: Column<Value>
  #entries = 0

  constructor(rows: number, values: Column<Value>) {
    this.#ends = new Words(2 * rows)
    this.#keys = new Labels(rows)
    this.#values = values
    this.type = `Map(${this.#keys.type}, ${values.type})`
    this.prefix = [...this.#keys.prefix, ...values.prefix]
  }

  add(maps: readonly Pairs<Value>[]): void {
    const count = maps.length
    const start = this.#ends.extend(2 * count)
    const keys: string[] = []
    const values: Value[] = []
    for (let index = 0; index < count; index++) {
      const pairs = maps[index] as Pairs<Value>
      for (let at = 0; at < pairs.length; at += 2) {
        keys.push(pairs[at] as string)
        values.push(pairs[at + 1] as Value)
      }
      this.#ends.items[start + 2 * index] = this.#entries + keys.length
    }
    this.#entries += keys.length
    this.#keys.add(keys)
    this.#values.add(values)
  }

  at(row: number): Pairs<Value> {
    const { items } = this.#ends
    const end = items[2 * row] as number
    let entry = row === 0 ? 0 : (items[2 * row - 2] as number)
    if (entry === end) return NO_PAIRS
    const pairs: (string | Value)[] = new Array(2 * (end - entry))
    for (let at = 0; entry < end; entry++) {
      pairs[at++] = this.#keys.at(entry)
      pairs[at++] = this.#values.at(entry)
    }
    return pairs
  }

  data(): Uint8Array[] {
    return [bytesOf(this.#ends.used()), ...this.#keys.data(), ...this.#values.data()]
  }
}
