import { type Column, encodeString, int64s, Words } from './column.ts'
import { WideIntegers } from './numbers.ts'

/** Each value after its length in bytes. */
export class Strings implements Column<string> {
  readonly type = 'String'
  readonly prefix = []
  #bytes = Buffer.alloc(0)
  #length = 0

  add(values: readonly string[]): void {
    const count = values.length
    for (let index = 0; index < count; index++) this.push(values[index] as string)
  }

  push(value: string): void {
    const { length } = value
    if (this.#length + 3 * length + 5 > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(Math.ceil(1.4 * (this.#length + 3 * length + 5)))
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

  data(): Uint8Array[] {
    return [this.#bytes.subarray(0, this.#length)]
  }

  clear(): void {
    this.#length = 0
  }
}

const SHARED_DICTIONARIES_VERSION = 1
const KEYS_COME_WITH_BLOCK = (1 << 9) | (1 << 10)

/** A dictionary, and an index into it for each row. */
export class Labels implements Column<string> {
  readonly type = 'LowCardinality(String)'
  readonly prefix = [int64s(SHARED_DICTIONARIES_VERSION)]
  readonly #keys = new Strings()
  readonly #indexOf = new Map<string, number>()
  readonly #indexes = new Words()

  constructor() {
    this.clear()
  }

  add(values: readonly string[]): void {
    const count = values.length
    const start = this.#indexes.extend(count)
    const { items } = this.#indexes
    let last = ''
    let lastIndex = 0
    for (let at = 0; at < count; at++) {
      const value = values[at] as string
      if (value.length > 0 && value !== last) {
        last = value
        lastIndex = this.#indexOf.get(value) ?? this.#newKey(value)
      }
      items[start + at] = value.length === 0 ? 0 : lastIndex
    }
  }

  data(): Uint8Array[] {
    const rows = this.#indexes.length
    if (rows === 0) return []
    const { size } = this.#indexOf
    const width = size <= 0x100 ? 1 : size <= 0x1_0000 ? 2 : 4
    const header = int64s(KEYS_COME_WITH_BLOCK | Math.log2(width), size)
    return [header, ...this.#keys.data(), int64s(rows), this.#indexes.bytes(width)]
  }

  clear(): void {
    this.#indexes.length = 0
    this.#indexOf.clear()
    this.#keys.clear()
    this.#newKey('')
  }

  #newKey(value: string): number {
    this.#keys.push(value)
    return this.#indexOf.set(value, this.#indexOf.size).size - 1
  }
}

type Pairs<Value> = readonly (string | Value)[]

/** A Map, from key, value, key, value. */
export class Maps<Value> implements Column<Pairs<Value>> {
  readonly type: string
  readonly prefix: Uint8Array[]
  readonly #ends = new WideIntegers()
  readonly #keys: Column<string>
  readonly #values: Column<Value>
  #entries = 0

  constructor(keys: Column<string>, values: Column<Value>) {
    this.#keys = keys
    this.#values = values
    this.type = `Map(${keys.type}, ${values.type})`
    this.prefix = [...keys.prefix, ...values.prefix]
  }

  add(maps: readonly Pairs<Value>[]): void {
    const keys: string[] = []
    const values: Value[] = []
    const ends = maps.map((pairs) => {
      for (let at = 0; at < pairs.length; at += 2) {
        keys.push(pairs[at] as string)
        values.push(pairs[at + 1] as Value)
      }
      return this.#entries + keys.length
    })
    this.#entries += keys.length
    this.#ends.add(ends)
    this.#keys.add(keys)
    this.#values.add(values)
  }

  data(): Uint8Array[] {
    return [...this.#ends.data(), ...this.#keys.data(), ...this.#values.data()]
  }

  clear(): void {
    this.#entries = 0
    for (const column of [this.#ends, this.#keys, this.#values]) column.clear()
  }
}
