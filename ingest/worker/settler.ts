import type { Price } from '../../pricing/types.ts'
import { dayCounter } from '../../schema/calendar.ts'
import { blockOf, text } from '../../schema/native/block.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { spansOf, type Ticket, writeTickets } from '../log/queue.ts'
import type { Rules } from '../rules.ts'
import { Labeller } from '../settle/labeller.ts'
import type { SettleRules } from '../settle/settle.ts'
import { Batches, type Work } from './batches.ts'
import { Breather } from './breathe.ts'
import type { Compactor } from './compactor.ts'
import type { Days } from './days.ts'
import { HugeTraces } from './huge-traces.ts'
import { IndexNotes } from './index-notes.ts'
import { tracesWithCopies } from './neighbours.ts'
import { OpenTraces } from './open-traces.ts'
import { type Round, settleAlone, settleEntangled } from './round.ts'
import { StepRows, stepBuilders } from './step-rows.ts'
import { TraceIndex } from './trace-index.ts'
import { Traces } from './traces.ts'
import type { Versions } from './versions.ts'

/** What one round is to do. */
export interface Assignment {
  work: readonly Work[]
  withHugeTraces: boolean
  /** Another round will follow within a second. */
  isFollowed: boolean
  /** The tickets that the next round will probably have to read from the log. */
  next: readonly Ticket[]
}

const PRICE_FIELDS = { id: text((price: Price) => price.id), card: text((price: Price) => JSON.stringify(price)) }

/** Settles rounds under one set of rules. Its memory is only a cache, and is thrown away after any failure. */
export class Settler {
  readonly huge = new HugeTraces()
  readonly #warehouse: Warehouse
  readonly #rules: Rules
  readonly #versions: Versions
  readonly #days: Days
  readonly #compactor: Compactor
  readonly #index: TraceIndex
  readonly #batches: Batches
  readonly #open = new OpenTraces()
  readonly #storedPrices = new WeakSet<Price>()
  #builders = stepBuilders()
  #settleRules: SettleRules | undefined
  /** The tickets that the last round completes or left waiting, and its writes. */
  #last = { tickets: new Set<string>(), stored: Promise.resolve() }

  constructor(warehouse: Warehouse, rules: Rules, versions: Versions, days: Days, compactor: Compactor) {
    this.#warehouse = warehouse
    this.#rules = rules
    this.#versions = versions
    this.#days = days
    this.#compactor = compactor
    this.#index = new TraceIndex(warehouse)
    this.#batches = new Batches(warehouse)
  }

  /** Whether a ticket is not to be assigned, even though the queue shows it as pending. */
  holds(ticket: Ticket): boolean {
    return this.huge.holds(ticket) || this.#last.tickets.has(ticket.ticket)
  }

  /**
   * Writes in an order that a crash can repeat: stale days and the index, then steps, then the done mark.
   * It resolves before the last of these has ended. The next round can begin then, and writes after them.
   */
  async round({ work, withHugeTraces, isFollowed, next }: Assignment): Promise<void> {
    const began = Date.now()
    const { db } = this.#warehouse
    const rules = await this.#loadSettleRules()
    const notes = new IndexNotes(this.#index)
    const { batches, inMemory } = await this.#batches.of(work)
    this.#batches.readAhead(next)
    const keys = new Set<number>()
    const minutes = new Set<number>()
    for (const batch of batches) {
      for (const key of batch.traceKeys()) keys.add(key)
      batch.noteMinutes(minutes)
    }
    const breather = new Breather()
    await breather.breathe()
    await notes.lookUp(keys)
    for (const batch of batches) {
      if (breather.due(batch.size)) await breather.breathe()
      for (const key of batch.traceKeys()) notes.note(key, 'batch', batch.id)
    }

    const taken = work.map(({ ticket }) => ticket)
    this.#compactor.noteReplay(spansOf(taken.filter(({ replay }) => replay === 1)), minutes)
    const tickets = withHugeTraces ? this.huge.resume(taken, keys) : this.huge.putOff(taken, keys, notes)
    const scope = this.#open.exchange({ keys, minutes, tickets }, isFollowed ? batches : [])
    const rows = new StepRows(this.#warehouse, this.#builders, rules, {
      after: this.#last.stored,
      agents: this.#rules.settings.agents,
      replay: [...taken, ...tickets, ...scope.tickets].some((ticket) => ticket.replay === 1),
      prepare: (days, prices) => Promise.all([notes.store(), this.#days.markStale(days), this.#storePrices(prices)]),
    })
    const traces = new Traces(this.#warehouse, notes, inMemory, rules)
    const round: Round = { notes, traces, rules, rows, breather }

    let sprawling: Set<number>
    try {
      rows.version = await this.#versions.next()
      const entangled = await settleAlone(round, scope.keys, scope.minutes)
      // A trace that is settled a second time must replace its first rows.
      rows.version = await this.#versions.next()
      sprawling = await settleEntangled(round, entangled, async (calls) => {
        await rows.flush()
        return tracesWithCopies(db, calls)
      })
      await rows.beginWriting()
    } catch (error) {
      await rows.idle()
      throw error
    }
    const stored = rows.written().then(async () => {
      // Only now: from here on, the earlier traces of these runs are no longer settled again.
      for (const run of sprawling) notes.note(run, 'sprawling', 0)
      await notes.store()
      await writeTickets(this.#warehouse, scope.tickets, true)
    })
    // Its failure is thrown by the next round, or by `stored`.
    stored.catch(() => undefined)
    const inHand = [...scope.tickets, ...this.#open.waitingTickets]
    this.#last = { tickets: new Set(inHand.map(({ ticket }) => ticket)), stored }
    if (sprawling.size > 0) await stored
    this.huge.noteRound(traces.sizes, Date.now() - began)
  }

  /** Resolves once every round so far is in reports and marked as done. */
  stored(): Promise<void> {
    return this.#last.stored
  }

  /** Frees its memory. No round may follow. */
  async close(): Promise<void> {
    await Promise.allSettled([this.#last.stored, this.#batches.close()])
    await this.#index.close()
    this.#builders = stepBuilders()
  }

  async #loadSettleRules(): Promise<SettleRules> {
    const { labels, timezone } = this.#rules.settings
    this.#settleRules ??= {
      labeller: new Labeller(labels),
      book: await this.#rules.priceBook(),
      dayOf: dayCounter(timezone),
    }
    return this.#settleRules
  }

  async #storePrices(prices: readonly Price[]): Promise<void> {
    const unseen = prices.filter((price) => !this.#storedPrices.has(price))
    await this.#warehouse.engine.insertBlock('price_cards', blockOf(PRICE_FIELDS, unseen))
    for (const price of unseen) this.#storedPrices.add(price)
  }
}
