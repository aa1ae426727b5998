import { log } from '../config/log.ts'
import { DiskGuard } from '../schema/disk-guard.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import type { Rulebook } from './rules.ts'

const WATCH_MS = { shared: 1_000, alone: 200 }

const RESTORING = 'A restore into this warehouse has not finished. If it was interrupted, run spanledger restore again.'

/** Says whether the warehouse may be written to. It looks in the background, so that a request costs no query. */
export class Gate {
  readonly #disk: DiskGuard
  readonly #rulebook: Rulebook
  readonly #shared: boolean
  #timer: NodeJS.Timeout | undefined
  #looking: Promise<void> = Promise.resolve()
  #failing = false
  #closed = false

  constructor({ engine }: Warehouse, rulebook: Rulebook) {
    this.#disk = new DiskGuard(engine)
    this.#rulebook = rulebook
    this.#shared = engine.shared
  }

  whyNoSpans(): string | null {
    return this.#rulebook.restoring ? RESTORING : this.#disk.shortage
  }

  whyNoSettling(): string | null {
    return this.#rulebook.restoring || this.#disk.exhausted ? this.whyNoSpans() : null
  }

  get diskShortage(): string | null {
    return this.#disk.shortage
  }

  /** Looks now, and from then on at intervals. On a server it also picks up what other processes have stored. */
  look(): Promise<void> {
    this.#looking = this.#looking.then(async () => {
      clearTimeout(this.#timer)
      if (this.#closed) return
      try {
        if (this.#shared) await this.#rulebook.refresh()
        await this.#disk.check(this.#rulebook.current.settings.min_free_disk_mb)
        this.#failing = false
      } catch (error) {
        if (!this.#failing) log.warn({ err: error }, 'cannot read the settings or the free disk space')
        this.#failing = true
      }
      if (!this.#closed)
        this.#timer = setTimeout(() => this.look(), WATCH_MS[this.#shared ? 'shared' : 'alone']).unref()
    })
    return this.#looking
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.look()
  }
}
