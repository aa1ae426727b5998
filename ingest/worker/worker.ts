import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { log } from '../../config/log.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { pendingTickets, type Ticket } from '../log/queue.ts'
import type { Rulebook, Rules } from '../rules.ts'
import { Days } from './days.ts'
import { followRules } from './follow-rules.ts'
import { Handoff } from './handoff.ts'
import { Settler } from './settler.ts'
import { Versions } from './versions.ts'

const ROUND_SPANS = 40_000
const ROUND_TICKETS = 1_000
/** A round costs several synced inserts however small it is, so light traffic is gathered for this long. */
const ROUND_INTERVAL_MS = 300
const POLL_MS = { shared: 250, alone: 1_000 }
const RETRY_MS = 1_000

/** What the worker holds while it writes under one set of rules. */
interface Term {
  rules: Rules
  days: Days
  settler: Settler
  /** The rollup that is running beside the rounds. */
  rollup: Promise<void> | null
  rollupFailure: unknown
}

/** Turns the queue of batches into steps and rollups. Only one may write to a warehouse at a time. */
export class Worker {
  readonly handoff = new Handoff()
  /** Why the last turn failed; `null` when it did not. */
  failure: unknown = null

  readonly #warehouse: Warehouse
  readonly #rulebook: Rulebook
  readonly #events = new EventEmitter().setMaxListeners(0)
  #versions: Versions
  #term: Term | null = null
  #running: Promise<void> | null = null
  #stopping = false
  #woken = false
  #hurried = false

  constructor(warehouse: Warehouse, rulebook: Rulebook) {
    this.#warehouse = warehouse
    this.#rulebook = rulebook
    this.#versions = new Versions(warehouse)
  }

  /** Whether this worker is the one that settles, and is in good health. */
  get active(): boolean {
    return this.#term !== null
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

  /** Resolves when the worker next takes or finishes some work, or after `timeoutMs`. */
  progress(timeoutMs: number): Promise<void> {
    return this.#next('progress', timeoutMs)
  }

  /** Finishes the round under way. `tidy` also rolls up every stale day, for a process that will not be back soon. */
  async stop(tidy: boolean): Promise<void> {
    this.#stopping = true
    this.wake(true)
    await this.#running
    const term = this.#term
    await term?.rollup
    if (tidy && term !== null && term.days.due('finishing').length > 0) {
      for (let due = term.days.due('finishing'); due.length > 0; due = term.days.due('finishing')) {
        await (await term.days.beginRollup(due))()
      }
      if (!this.#warehouse.engine.shared) await term.days.dropReplaced(0)
    }
    await this.#endTerm()
  }

  async #run(): Promise<void> {
    while (!this.#stopping) {
      const began = Date.now()
      try {
        this.#woken = false
        const more = await this.#turn()
        this.failure = null
        this.#events.emit('progress')
        if (!more) await this.#pause(began)
      } catch (error) {
        if (this.failure === null) log.error({ err: error }, 'settling failed and will be retried')
        this.failure = error
        await this.#endTerm()
        this.#versions = new Versions(this.#warehouse)
        this.#events.emit('progress')
        if (!this.#stopping) await sleep(RETRY_MS)
      }
    }
  }

  async #pause(turnBegan: number): Promise<void> {
    if (!this.#woken) await this.#next('wake', this.#warehouse.engine.shared ? POLL_MS.shared : POLL_MS.alone)
    const rest = (): number => turnBegan + ROUND_INTERVAL_MS - Date.now()
    while (rest() > 0 && !this.#hurried && this.handoff.size < ROUND_SPANS / 2) await this.#next('wake', rest())
  }

  /** Returns whether more work is ready. */
  async #turn(): Promise<boolean> {
    const hurried = this.#hurried
    this.#hurried = false
    const term = await this.#currentTerm()
    if (term.rollupFailure !== null) throw term.rollupFailure
    const { huge } = term.settler
    const queued = await pendingTickets(this.#warehouse.db, ROUND_TICKETS + huge.waitingTickets)
    const pending = queued.filter((ticket) => !huge.holds(ticket))
    const tickets = firstRound(pending)
    const withHugeTraces = huge.due || (hurried && tickets.length === 0 && huge.waitingTickets > 0)
    if (tickets.length > 0 || withHugeTraces) {
      const work = tickets.map((ticket) => ({ ticket, spans: this.handoff.take(ticket) }))
      this.#events.emit('progress')
      await term.settler.round(work, withHugeTraces)
    }
    await this.#startRollup(term, tickets.length === 0 ? 'idle' : 'busy', tickets.length < pending.length)
    return tickets.length < pending.length
  }

  async #startRollup(term: Term, pace: 'idle' | 'busy', behind: boolean): Promise<void> {
    const due = term.rollup === null && !behind ? term.days.due(pace) : []
    if (due.length === 0) return
    const rollUp = await term.days.beginRollup(due)
    term.rollup = rollUp()
      .catch((error: unknown) => {
        term.rollupFailure = error
      })
      .finally(() => {
        term.rollup = null
        this.wake()
      })
  }

  async #currentTerm(): Promise<Term> {
    if (this.#warehouse.engine.shared) await this.#rulebook.refresh()
    const rules = this.#rulebook.current
    if (this.#term?.rules === rules) return this.#term
    await this.#endTerm()
    await followRules(this.#warehouse, rules)
    const days = await Days.load(this.#warehouse, this.#versions, rules.settings.timezone)
    const settler = new Settler(this.#warehouse, rules, this.#versions, days)
    this.#term = { rules, days, settler, rollup: null, rollupFailure: null }
    return this.#term
  }

  async #endTerm(): Promise<void> {
    const term = this.#term
    this.#term = null
    await term?.rollup
    await term?.settler.close()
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
    return index === 0 || spans <= ROUND_SPANS
  })
}
