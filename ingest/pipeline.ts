import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { messageOf, UserError } from '../config/errors.ts'
import { log } from '../config/log.ts'
import { parseSettings } from '../config/parse.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { Gate } from './gate.ts'
import { type Backlog, readBacklog, replayBatches } from './log/queue.ts'
import { Receiver } from './receiver.ts'
import { Rulebook } from './rules.ts'
import { followsChoices, followsRules } from './worker/follow-rules.ts'
import { Worker } from './worker/worker.ts'

export type Role = 'all' | 'receiver'

const POLL_MS = 100
/** It tells of its progress. */
const OWN_WORKER_POLL_MS = 1_000
const FAILING_TOO_LONG_MS = 5_000

/** The receiver and the worker of one process. */
export class Pipeline {
  readonly rulebook: Rulebook
  readonly receiver: Receiver
  readonly worker: Worker | null
  readonly gate: Gate
  readonly #warehouse: Warehouse

  private constructor(warehouse: Warehouse, rulebook: Rulebook, role: Role) {
    this.#warehouse = warehouse
    this.rulebook = rulebook
    this.gate = new Gate(warehouse, rulebook)
    const closeBefore = (epochMs: number): Promise<void> =>
      rulebook.expireBefore(epochMs).then(() => this.receiver.drain())
    this.worker = role === 'all' ? new Worker(warehouse, rulebook, this.gate, { closeBefore }) : null
    this.receiver = new Receiver(warehouse, rulebook, this.gate, this.worker)
  }

  /** Call `start` next. */
  static async open(warehouse: Warehouse, role: Role): Promise<Pipeline> {
    return new Pipeline(warehouse, await Rulebook.open(warehouse), role)
  }

  async start(): Promise<void> {
    // After a few unlucky collections, V8 would allocate every span in the old generation, which slows ingest by a
    // fifth. Changing a flag voids Node's code cache, so this waits until the modules are loaded.
    setFlagsFromString('--no-allocation-site-pretenuring')
    await this.gate.look()
    if (this.rulebook.restoring) log.warn(this.whyNotReady())
    this.worker?.start()
  }

  /** Why spans are refused for now (a nearly full disk, or an unfinished restore); `null` when they are not. */
  whyNotReady(): string | null {
    return this.gate.whyNoSpans()
  }

  /** Stores new settings. History follows them in the background. */
  async applySettings(text: string, fileName: string): Promise<void> {
    const { timezone, cluster } = parseSettings(text, fileName)
    const { engine } = this.#warehouse
    if (engine.shared) await this.rulebook.refresh()
    const before = this.rulebook.current.settings.timezone
    if (this.rulebook.expiredBefore > 0 && timezone !== before) {
      throw new UserError(
        `${fileName}: timezone has to stay ${before}: days have expired, and their totals cannot be cut at another ` +
          'midnight. To see recent days in another zone, use --tz.',
        'conflict',
      )
    }
    if (engine.shared && cluster !== undefined && cluster !== engine.cluster) {
      throw new UserError(
        `${fileName}: cluster: this warehouse was created on ${engine.cluster ?? 'a single server'}. To move it, ` +
          `back it up, and restore it into a new database with these settings.`,
        'conflict',
      )
    }
    await this.rulebook.storeSettings(text)
    await this.gate.look()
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
    // Nothing is settled until the restore has been run again, so nobody should wait for it.
    if (this.rulebook.restoring) return { spans: 0, replaySpans: 0, oldestBatch: 0 }
    // In this order: the replay is queued before the rules are marked as followed.
    const ownWorker = this.worker !== null && (this.worker.active || !this.#warehouse.engine.shared)
    const followed = await (ownWorker ? followsRules : followsChoices)(this.#warehouse, this.rulebook.current)
    const backlog = await readBacklog(this.#warehouse.db, arrivedBy)
    return followed ? backlog : { ...backlog, spans: backlog.spans + 1, replaySpans: backlog.replaySpans + 1 }
  }

  /** Resolves once reports show everything that was acknowledged before the call. */
  async settled(): Promise<void> {
    const arrivedBy = Math.max(Date.now(), this.receiver.lastBatch)
    if (this.worker === null && !this.#warehouse.engine.shared) {
      throw new UserError(
        'The spans are stored, but no worker settles them. Serve without --role receiver.',
        'conflict',
      )
    }
    // Batches that could not be settled before the call are not the caller's to wait for.
    const stuck = new Set(this.worker?.suspects.setAside.map(({ ticket }) => ticket.ticket))
    let healthyAt = Date.now()
    for (;;) {
      const progress = this.worker?.progress(this.worker.active ? OWN_WORKER_POLL_MS : POLL_MS) ?? sleep(POLL_MS)
      const excused = (this.worker?.suspects.setAside ?? [])
        .filter(({ ticket }) => stuck.has(ticket.ticket))
        .reduce((spans, { ticket }) => spans + ticket.spans, 0)
      if ((await this.backlog(arrivedBy)).spans <= excused) return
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
    await this.receiver.close()
    await this.worker?.stop(tidy)
    await this.gate.close()
  }
}
