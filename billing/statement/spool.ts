import { randomUUID } from 'node:crypto'
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { messageOf, UserError } from '../../config/errors.ts'

const BATCH = 512
/** Most statements are shorter, and need no file. */
const HELD = 20_000
/** A response that is never read, as to a HEAD request, never closes its spool. */
const unclosed = new FinalizationRegistry<number>(closeSync)

/** A list of one-line texts. It keeps the first in memory, and the others compressed in a temporary file. */
export class Spool {
  length = 0
  readonly #held: string[] = []
  readonly #room: number
  #file: number | undefined
  /** Where each batch begins in the file, and where the last ends. */
  readonly #offsets = [0]
  #open: string[] = []
  #unpacked = { index: -1, items: [] as string[] }

  constructor(room = HELD) {
    this.#room = room
  }

  push(item: string): void {
    if (this.length++ < this.#room) this.#held.push(item)
    else if (this.#open.push(item) === BATCH) this.#pack()
  }

  /** Quick when positions are asked for in order. */
  at(position: number): string {
    if (position < this.#room) return this.#held[position] as string
    return this.#batch(Math.floor((position - this.#room) / BATCH))[(position - this.#room) % BATCH] as string
  }

  close(): void {
    if (unclosed.unregister(this)) closeSync(this.#file as number)
    // The number may soon be another file's.
    this.#file = -1
  }

  #pack(): void {
    const packed = deflateRawSync(this.#open.join('\n'), { level: 1 })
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

  #batch(index: number): string[] {
    if (index === this.#unpacked.index) return this.#unpacked.items
    const [start = 0, end] = this.#offsets.slice(index, index + 2)
    if (end === undefined) return this.#open
    const packed = Buffer.allocUnsafe(end - start)
    readSync(this.#file as number, packed, 0, packed.length, start)
    this.#unpacked = { index, items: inflateRawSync(packed).toString().split('\n') }
    return this.#unpacked.items
  }
}
