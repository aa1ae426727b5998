import { randomUUID } from 'node:crypto'
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { messageOf, UserError } from '../../config/errors.ts'

const BATCH = 8_192
/** The values of about 20,000 lines. Most statements are shorter, and need no file. */
const HELD = 500_000
/** A response that is never read, as to a HEAD request, never closes its spool. */
const unclosed = new FinalizationRegistry<number>(closeSync)

/** A list that keeps its first values in memory, and the others in a temporary file. */
export class Spool {
  length = 0
  readonly #held: unknown[] = []
  readonly #room: number
  #file: number | undefined
  /** Where each batch begins in the file, and where the last ends. */
  readonly #offsets = [0]
  #open: unknown[] = []
  #unpacked = { index: -1, items: [] as unknown[] }

  constructor(room = HELD) {
    this.#room = room
  }

  push(item: unknown): void {
    if (this.length++ < this.#room) this.#held.push(item)
    else if (this.#open.push(item) === BATCH) this.#pack()
  }

  /** Quick when positions are asked for in order. */
  at(position: number): unknown {
    if (position < this.#room) return this.#held[position] as unknown
    return this.#batch(Math.floor((position - this.#room) / BATCH))[(position - this.#room) % BATCH] as unknown
  }

  close(): void {
    if (unclosed.unregister(this)) closeSync(this.#file as number)
    // The number may soon be another file's.
    this.#file = -1
  }

  #pack(): void {
    const packed = serialize(this.#open)
    try {
      writeFileSync(this.#file ?? this.#create(), packed)
    } catch (error) {
      throw new UserError(`A statement this long needs room in ${tmpdir()}, or another TMPDIR: ${messageOf(error)}`)
    }
    this.#offsets.push((this.#offsets.at(-1) as number) + packed.length)
    this.#open = []
  }

  /** Without a name, so that a crash leaves nothing behind. */
  #create(): number {
    const name = join(tmpdir(), `spanledger-${randomUUID()}`)
    this.#file = openSync(name, 'wx+', 0o600)
    unclosed.register(this, this.#file, this)
    unlinkSync(name)
    return this.#file
  }

  #batch(index: number): unknown[] {
    if (index === this.#unpacked.index) return this.#unpacked.items
    const [start = 0, end] = this.#offsets.slice(index, index + 2)
    if (end === undefined) return this.#open
    const packed = Buffer.allocUnsafe(end - start)
    readSync(this.#file as number, packed, 0, packed.length, start)
    this.#unpacked = { index, items: deserialize(packed) }
    return this.#unpacked.items
  }
}
