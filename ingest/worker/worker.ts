import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../../config/errors.ts'
import { log } from '../../config/log.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'
import { LeaseLost } from '../../schema/lease.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Gate } from '../gate.ts'
import { pendingTickets, spansOf, type Ticket } from '../log/queue.ts'
import type { Rulebook } from '../rules.ts'
import { TraceQuota } from '../trace-quota.ts'
import { Handoff } from './handoff.ts'
import type { Intake } from './intake.ts'
import type { Settler } from './settler.ts'
import { Suspects } from './suspects.ts'
import { Term } from './term.ts'

const ROUND_SPANS = 100_000
/** A round of this many is not gathered any longer. */
const GATHERED_SPANS = 75_000
/** After a round of this many another is sure to follow, and may begin while this one is being written. */
const HEAVY_SPANS = 25_000
const ROUND_TICKETS = 1_000
/** A round costs several synced inserts however small it is, so light traffic is gathered for this long. */
const ROUND_INTERVAL_MS = 300
/** Brisk traffic is gathered for longer: short rounds would cut most of its traces in two, and write them twice. */
const BRISK = { spans: 5_000, intervalMs: 1_000 }
const POLL_MS = { shared: 250, alone: 1_000, standingBy: 1_000 }
const RETRY_MS = 1_000
/** Rollups and expiry wait for a pause in heavy traffic, which needs their cores and memory, but no longer than this. */
const LONGEST_RUSH_MS = 15 * MINUTE_MS

/** Turns the queue of batches into steps and rollups. One at a time holds the lease, and the others stand by. */
export class Worker {
  readonly handoff = new Handoff()
  readonly quota = new TraceQuota()
  readonly suspects = new Suspects()
  /** Why spans are not being settled; `null` when they are. */
  failure: unknown = null

  readonly #warehouse: Warehouse
  readonly #rulebook: Rulebook
  readonly #gate: Gate
  readonly #intake: Intake
  readonly #events = new EventEmitter().setMaxListeners(0)
  #term: Term | null = null
  #running: Promise<void> | null = null
  /** The tickets of the latest round, if the next is to begin before it has been written. */
  #overlapping: readonly Ticket[] | null = null
  /** When a rollup last had the chance to start. */
  #pausedAt = Date.now()
  #stopping = false
  #woken = false
  #hurried = false

  constructor(warehouse: Warehouse, rulebook: Rulebook, gate: Gate, intake: Intake) {
    this.#warehouse = warehouse
    this.#rulebook = rulebook
    this.#gate = gate
    this.#intake = intake
  }

  /** Whether this worker is the one that settles, and is in good health. */
  get active(): boolean {
    return this.#term !== null
  }

  /** Whether heavy rounds follow one another. */
  get busy(): boolean {
    return this.#overlapping !== null
  }

  start(): void {
    this.#running ??= this.#run()
  }

  /** There is new work. `hurry` says that someone is waiting for it. */
  wake(hurry = false): void {
    this.#woken = true
    this.#hurried ||= hurry
    this.#events.emit('wake')
  }

  /** Resolves when the worker next finishes some work, or after `timeoutMs`. */
  progress(timeoutMs: number): Promise<void> {
    return this.#next('progress', timeoutMs)
  }

  /** Finishes the round under way. `tidy` also rolls up every stale day, for a process that will not be back soon. */
  async stop(tidy: boolean): Promise<void> {
    this.#stopping = true
    this.wake(true)
    await this.#running
    try {
      if (tidy && this.#gate.whyNoSpans() === null) await this.#term?.tidy()
    } catch (error) {
      // Reports read a stale day from its steps, so nothing is wrong or lost.
      if (!(error instanceof LeaseLost)) log.warn({ err: error }, 'some days are left to roll up later')
    }
    await this.#endTerm()
  }

  async #run(): Promise<void> {
    while (!this.#stopping) {
      const began = Date.now()
      try {
        this.#woken = false
        const more = await this.#turn()
        this.failure = more ? null : (this.suspects.setAside[0]?.error ?? null)
        this.#events.emit('progress')
        if (!more) await this.#pause(began)
      } catch (error) {
        await this.#recover(error)
      }
    }
  }

  async #recover(error: unknown): Promise<void> {
    if (error instanceof LeaseLost) {
      log.info('another worker has taken over, and this one stands by')
      return this.#endTerm()
    }
    // The gate reports its own causes.
    if (this.failure === null && this.#gate.whyNoSettling() === null) {
      log.error({ err: error }, 'settling failed and will be retried')
    }
    this.failure = error
    await this.#endTerm()
    this.#events.emit('progress')
    for (let waited = 0; waited < RETRY_MS && !this.#stopping; waited += 100) await sleep(100)
  }

  async #pause(turnBegan: number): Promise<void> {
    const leading = this.#warehouse.engine.shared ? POLL_MS.shared : POLL_MS.alone
    if (!this.#woken) await this.#next('wake', this.active ? leading : POLL_MS.standingBy)
    const intervalMs = (): number => (this.handoff.size >= BRISK.spans ? BRISK.intervalMs : ROUND_INTERVAL_MS)
    const rest = (): number => turnBegan + intervalMs() - Date.now()
    while (rest() > 0 && !this.#hurried && this.handoff.size < GATHERED_SPANS) await this.#next('wake', rest())
  }

  /** Returns whether more work is ready. */
  async #turn(): Promise<boolean> {
    const hurried = this.#hurried
    this.#hurried = false
    const term = await this.#currentTerm()
    if (term === null) {
      if (hurried && !this.#stopping) await sleep(100)
      return false
    }
    const { settler } = term
    const { huge } = settler
    const { suspects } = this
    // Enough for the two rounds that may be in hand, this one and the next.
    const limit = 4 * ROUND_TICKETS + huge.waitingTickets + suspects.setAside.length
    const queued = await pendingTickets(this.#warehouse.db, limit)
    const pending = suspects.ready(queued).filter((ticket) => !settler.holds(ticket))
    const tickets = suspects.narrow(firstRound(pending))
    const later = pending.slice(tickets.length)
    const withHugeTraces = huge.due || (hurried && tickets.length === 0 && huge.waitingTickets > 0)
    if (tickets.length > 0 || withHugeTraces || this.#overlapping !== null) {
      await this.#round(settler, tickets, later, withHugeTraces)
    }
    if (this.#overlapping === null && (later.length === 0 || this.#pauseIsDue)) {
      await term.startRollup(pending.length === 0 ? 'idle' : 'busy', () => this.wake())
      this.#pausedAt = Date.now()
    }
    return later.length > 0
  }

  get #pauseIsDue(): boolean {
    return Date.now() - this.#pausedAt > LONGEST_RUSH_MS
  }

  async #round(
    settler: Settler,
    tickets: readonly Ticket[],
    later: readonly Ticket[],
    withHugeTraces: boolean,
  ): Promise<void> {
    const work = tickets.map((ticket) => ({ ticket, batch: this.handoff.take(ticket) }))
    const next = firstRound(later).filter((ticket) => !this.handoff.holds(ticket))
    // A lone ticket is waited for, so that a failure is known to be its own.
    const isFollowed = tickets.length > 1 && !this.#pauseIsDue && (later.length > 0 || spansOf(tickets) >= HEAVY_SPANS)
    const earlier = this.#overlapping
    this.#overlapping = isFollowed ? tickets : null
    try {
      await settler.round({ work, withHugeTraces, isFollowed, next })
      if (!isFollowed) await settler.stored()
      this.suspects.succeeded(tickets)
      for (const [key, spans] of settler.huge.sizes.entries()) this.quota.note(key, spans)
    } catch (error) {
      const outage = error instanceof LeaseLost || (error instanceof UserError && error.fault === 'unavailable')
      if (!outage) this.suspects.failed(earlier ?? tickets, error)
      throw error
    }
  }

  async #currentTerm(): Promise<Term | null> {
    const hindrance = this.#gate.whyNoSettling()
    if (hindrance !== null) throw new UserError(hindrance, 'unavailable')
    if (await this.#term?.holdsFor(this.#rulebook.current)) return this.#term
    await this.#endTerm()
    this.#term = await Term.begin(this.#warehouse, this.#rulebook, this.#intake)
    return this.#term
  }

  async #endTerm(): Promise<void> {
    const term = this.#term
    this.#term = null
    this.#overlapping = null
    this.handoff.clear()
    await term?.end()
  }

  async #next(event: 'wake' | 'progress', timeoutMs: number): Promise<void> {
    const timeout = new AbortController()
    const timer = setTimeout(() => timeout.abort(), timeoutMs)
    await once(this.#events, event, { signal: timeout.signal }).catch(() => undefined)
    clearTimeout(timer)
  }
}

function firstRound(pending: readonly Ticket[]): Ticket[] {
  let spans = 0
  return pending.filter((ticket, index) => {
    spans += ticket.spans
    return index === 0 || (index < ROUND_TICKETS && spans <= ROUND_SPANS)
  })
}
