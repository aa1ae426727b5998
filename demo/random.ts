import { uniformFloat32 } from 'pure-rand/distribution/uniformFloat32'
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus'
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator'

/** Seeded draws: one seed always gives the same sequence. */
export class Random {
  readonly #generator: RandomGenerator
  readonly #bytes = Buffer.alloc(16)

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(seed)
    // Nearby seeds start with nearly the same numbers.
    for (let skipped = 0; skipped < 32; skipped++) this.#generator.next()
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    return uniformFloat32(this.#generator)
  }

  chance(probability: number): boolean {
    return this.fraction() < probability
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit)
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item
  }

  weighted<Item extends { weight: number }>(items: readonly Item[]): Item {
    let rest = this.fraction() * items.reduce((sum, item) => sum + item.weight, 0)
    for (const item of items) {
      rest -= item.weight
      if (rest < 0) return item
    }
    return items.at(-1) as Item
  }

  /** A whole number near `median`, about log-normal with deviation `spread` and never beyond three deviations. */
  around(median: number, spread: number): number {
    const deviations = 2 * (this.fraction() + this.fraction() + this.fraction()) - 3
    return Math.round(median * Math.exp(spread * deviations))
  }

  hex(bytes: 8 | 12 | 16): string {
    for (let offset = 0; offset < bytes; offset += 4) this.#bytes.writeInt32LE(this.#generator.next() | 0, offset)
    return this.#bytes.toString('hex', 0, bytes)
  }
}
