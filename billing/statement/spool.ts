import { deserialize, serialize } from 'node:v8'
import { deflateRawSync, inflateRawSync } from 'node:zlib'

const BATCH = 1_024

/** A list that keeps its items compressed, so that a million of them take tens of megabytes. */
export class Spool<Item> {
  length = 0
  readonly #packed: Buffer[] = []
  #open: Item[] = []
  #unpacked = { index: -1, items: [] as Item[] }

  push(item: Item): void {
    this.length++
    if (this.#open.push(item) < BATCH) return
    // Copied, because zlib returns a view of a larger buffer.
    this.#packed.push(Buffer.from(deflateRawSync(serialize(this.#open), { level: 1 })))
    this.#open = []
  }

  /** Quick when positions are asked for in order. */
  at(position: number): Item {
    const index = Math.floor(position / BATCH)
    const packed = this.#packed[index]
    if (packed && this.#unpacked.index !== index) this.#unpacked = { index, items: deserialize(inflateRawSync(packed)) }
    return (packed ? this.#unpacked.items : this.#open)[position % BATCH] as Item
  }
}
