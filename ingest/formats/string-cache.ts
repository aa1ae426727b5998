import { LONG_TEXT_BYTES } from './raw-span.ts'

const SLOTS = 4096
const WORDS_PER_SLOT = LONG_TEXT_BYTES / 4

/**
 * Short UTF-8 strings by their bytes, in fixed memory. A hit needs no native call and no allocation.
 * A string lives in one of two neighbouring slots, so that two hot strings with one hash do not evict each other.
 */
export class StringCache {
  readonly #strings = new Array<string>(SLOTS).fill('')
  readonly #lengths = new Int32Array(SLOTS)
  readonly #hashes = new Int32Array(SLOTS)
  readonly #words = new Int32Array(SLOTS * WORDS_PER_SLOT)
  #victim = 0

  read(body: Buffer, view: DataView, start: number, end: number): string {
    const length = end - start
    if (length === 0) return ''
    if (length > LONG_TEXT_BYTES) return body.toString('utf8', start, end)

    // The last word overlaps the one before it, rather than reading past the string.
    const lastAt = end - 4
    const last = length >= 4 ? view.getInt32(lastAt, true) : shortWord(view, start, end)
    let hash = last
    for (let at = start; at < lastAt; at += 4) hash = (Math.imul(hash, 31) + view.getInt32(at, true)) | 0
    const home = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> 20

    const words = this.#words
    for (let way = 0; way < 2; way++) {
      const slot = home ^ way
      if (this.#hashes[slot] !== hash || this.#lengths[slot] !== length) continue
      let word = slot * WORDS_PER_SLOT
      let at = start
      while (at < lastAt && words[word] === view.getInt32(at, true)) {
        at += 4
        word++
      }
      if (at >= lastAt && words[word] === last) return this.#strings[slot] as string
    }

    this.#victim ^= 1
    const slot = home ^ this.#victim
    let word = slot * WORDS_PER_SLOT
    for (let at = start; at < lastAt; at += 4) words[word++] = view.getInt32(at, true)
    words[word] = last
    this.#hashes[slot] = hash
    this.#lengths[slot] = length
    const text = body.toString('utf8', start, end)
    this.#strings[slot] = text
    return text
  }
}

function shortWord(view: DataView, start: number, end: number): number {
  let word = 0
  for (let at = start; at < end; at++) word = (word << 8) | view.getUint8(at)
  return word
}
