import { bytesOf, type Column, Words } from './column.ts'

const WORD = 2 ** 32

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
