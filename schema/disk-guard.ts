import { log } from '../config/log.ts'
import type { Engine } from './engine/engine.ts'

const MIB = 2 ** 20
const DEFAULT_RESERVE_BYTES = 256 * MIB
const RESERVED_SHARE_OF_SMALL_DISK = 0.2

/**
 * A disk that fills during an insert or a merge can corrupt a part, so writing stops well before.
 * Below the reserve, spans are refused. Its first half is for settling those that were acknowledged.
 */
export class DiskGuard {
  /** Why new spans are refused; `null` while there is room. */
  shortage: string | null = null
  /** Whether settling has to stop as well. */
  exhausted = false
  readonly #engine: Engine

  constructor(engine: Engine) {
    this.#engine = engine
  }

  async check(reserveMb: number | undefined): Promise<void> {
    const { freeBytes, totalBytes } = await this.#engine.diskSpace()
    const reserve =
      reserveMb === undefined
        ? Math.min(DEFAULT_RESERVE_BYTES, totalBytes * RESERVED_SHARE_OF_SMALL_DISK)
        : reserveMb * MIB
    const low = freeBytes < reserve
    const changed = low !== (this.shortage !== null)
    // A server is not ours to stop, and would stay stopped if this process died.
    if (changed && !this.#engine.shared) await this.#engine.command(`SYSTEM ${low ? 'STOP' : 'START'} MERGES`)
    this.exhausted = freeBytes < reserve / 2
    this.shortage = low
      ? `The warehouse's disk has ${Math.floor(freeBytes / MIB)} MiB free, less than its reserve of ` +
        `${Math.ceil(reserve / MIB)} MiB (min_free_disk_mb). Free some space, and ingest resumes by itself.`
      : null
    if (changed) log.warn(this.shortage ?? 'the disk has room again')
  }
}
