const KEYS_PER_WORD = 2
const MAX_WORDS = 2 ** 26

/** A Bloom filter of 53-bit keys that touches one word a key. It says "no" for certain, and "maybe" otherwise. */
export class KeyFilter {
  readonly #words: Int32Array
  #count = 0

  constructor(capacity: number) {
    this.#words = new Int32Array(Math.min(MAX_WORDS, 2 ** Math.ceil(Math.log2(capacity / KEYS_PER_WORD))))
  }

  add(key: number): void {
    const word = key & (this.#words.length - 1)
    this.#words[word] = (this.#words[word] as number) | maskOf(key)
    this.#count++
  }

  mayHave(key: number): boolean {
    const mask = maskOf(key)
    return ((this.#words[key & (this.#words.length - 1)] as number) & mask) === mask
  }

  /** A larger filter would say "maybe" less often. */
  get outgrown(): boolean {
    return this.#count > this.#words.length * KEYS_PER_WORD && this.#words.length < MAX_WORDS
  }
}

function maskOf(key: number): number {
  const high = (key / 2 ** 28) | 0
  return (1 << high) | (1 << (high >>> 5)) | (1 << (high >>> 10)) | (1 << (high >>> 15)) | (1 << (high >>> 20))
}
