import { bytesOf, type Column, encodeString, int64s, Words } from './column.ts'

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
