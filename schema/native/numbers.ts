import { type Column, Words } from './column.ts'

const WORD = 2 ** 32
const WIDTHS = { UInt8: 1, Date: 2, UInt32: 4 } as const

/** UInt8 or UInt32, and Date as days since 1970. */
export class Integers implements Column<number> {
  readonly type: keyof typeof WIDTHS
  readonly prefix = []
  readonly #words = new Words()

  constructor(type: keyof typeof WIDTHS) {
    this.type = type
  }

  add(values: readonly number[]): void {
    const count = values.length
    const start = this.#words.extend(count)
    const { items } = this.#words
    for (let index = 0; index < count; index++) items[start + index] = values[index] as number
  }

  data(): Uint8Array[] {
    return [this.#words.bytes(WIDTHS[this.type])]
  }

  clear(): void {
    this.#words.length = 0
  }
}

/** Whole numbers up to 2^53, as UInt64 or as a time in milliseconds. */
export class WideIntegers implements Column<number> {
  readonly type: string
  readonly prefix = []
  readonly #halves = new Words()

  constructor(type: 'UInt64' | "DateTime64(3, 'UTC')" = 'UInt64') {
    this.type = type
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

  data(): Uint8Array[] {
    return [this.#halves.bytes()]
  }

  clear(): void {
    this.#halves.length = 0
  }
}

/** Picodollars are a decimal of scale 12 as it is stored. */
export class Picodollars implements Column<bigint> {
  readonly type = 'Decimal(18, 12)'
  readonly prefix = []
  readonly #halves = new Words()

  add(values: readonly bigint[]): void {
    const count = values.length
    const start = this.#halves.extend(2 * count) / 2
    const items = new BigInt64Array(this.#halves.items.buffer)
    for (let index = 0; index < count; index++) items[start + index] = values[index] as bigint
  }

  data(): Uint8Array[] {
    return [this.#halves.bytes()]
  }

  clear(): void {
    this.#halves.length = 0
  }
}
