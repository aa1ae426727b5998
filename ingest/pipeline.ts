import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, UserError } from '../config/errors.ts'
import { parseSettings } from '../config/parse.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { type Backlog, readBacklog, replayBatches } from './log/queue.ts'
import { Receiver } from './receiver.ts'
import { Rulebook } from './rules.ts'
import { followsRules } from './worker/follow-rules.ts'
import { Worker } from './worker/worker.ts'

export type Role = 'all' | 'receiver'

const POLL_MS = 100
const FAILING_TOO_LONG_MS = 5_000

/** The receiver and the worker of one process. */
export class Pipeline {
  readonly rulebook: Rulebook
  readonly receiver: Receiver
  readonly worker: Worker | null
  readonly #warehouse: Warehouse

  private constructor(warehouse: Warehouse, rulebook: Rulebook, role: Role) {
    this.#warehouse = warehouse
    this.rulebook = rulebook
    this.worker = role === 'all' ? new Worker(warehouse, rulebook) : null
    this.receiver = new Receiver(warehouse, rulebook, this.worker)
  }

  /** The worker is not started yet. */
  static async open(warehouse: Warehouse, role: Role): Promise<Pipeline> {
    return new Pipeline(warehouse, await Rulebook.open(warehouse), role)
  }

  /** Stores new settings. History follows them in the background. */
  async applySettings(text: string, fileName: string): Promise<void> {
    parseSettings(text, fileName)
    await this.rulebook.storeSettings(text)
    this.worker?.wake(true)
  }

  /** Queues the whole log to be settled again, and returns how many spans that is. */
  async rebuild(): Promise<number> {
    const spans = await replayBatches(this.#warehouse)
    this.worker?.wake(true)
    return spans
  }

  /** What reports do not show yet. Until the worker has seen new rules, their replay counts as one span. */
  async backlog(arrivedBy?: number): Promise<Backlog> {
    // In this order: the replay is queued before the rules are marked as followed.
    const followed = await followsRules(this.#warehouse, this.rulebook.current)
    const backlog = await readBacklog(this.#warehouse.db, arrivedBy)
    return followed ? backlog : { ...backlog, spans: backlog.spans + 1, replaySpans: backlog.replaySpans + 1 }
  }

  /** Resolves once reports show everything that was acknowledged before the call. */
  async settled(): Promise<void> {
    const arrivedBy = Math.max(Date.now(), this.receiver.lastBatch)
    let healthyAt = Date.now()
    for (;;) {
      const progress = this.worker?.progress(POLL_MS) ?? sleep(POLL_MS)
      if ((await this.backlog(arrivedBy)).spans === 0) return
      const failure = this.worker?.failure ?? null
      if (failure === null) healthyAt = Date.now()
      else if (Date.now() - healthyAt > FAILING_TOO_LONG_MS) {
        throw new UserError(`The spans are stored, but cannot be settled yet: ${messageOf(failure)}`, 'unavailable')
      }
      this.worker?.wake(true)
      await progress
    }
  }

  /** `tidy` leaves every day rolled up. */
  async stop(tidy: boolean): Promise<void> {
    await this.receiver.drain()
    await this.worker?.stop(tidy)
  }
}
