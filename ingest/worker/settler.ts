import { LRUCache } from 'lru-cache'
import { append } from '../../config/multimap.ts'
import type { Price } from '../../pricing/types.ts'
import { dayCounter } from '../../schema/calendar.ts'
import { blockOf, text } from '../../schema/native/block.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Batch } from '../log/batch.ts'
import { type Ticket, writeTickets } from '../log/queue.ts'
import { readBatches } from '../log/read-log.ts'
import type { Rules } from '../rules.ts'
import { Labeller } from '../settle/labeller.ts'
import type { SettleRules } from '../settle/settle.ts'
import type { Breather } from './breathe.ts'
import type { Days } from './days.ts'
import { HugeTraces } from './huge-traces.ts'
import { IndexNotes } from './index-notes.ts'
import { tracesWithCopies } from './neighbours.ts'
import { type Round, settleAlone, settleEntangled } from './round.ts'
import { StepRows, stepBuilders } from './step-rows.ts'
import { TraceIndex } from './trace-index.ts'
import { Traces } from './traces.ts'
import type { Versions } from './versions.ts'

/** A ticket, with its batch when this process received it. */
export interface Work {
  ticket: Ticket
  batch: Batch[] | null
}

/** The rest of a trace nearly always follows within seconds. */
const REMEMBERED_SPANS = 60_000
/** A batch takes this much room, in spans, however few it has. */
const BATCH_OVERHEAD = 200

const PRICE_FIELDS = { id: text((price: Price) => price.id), card: text((price: Price) => JSON.stringify(price)) }

/** Settles rounds under one set of rules. Its memory is only a cache, and is thrown away after any failure. */
export class Settler {
  readonly huge = new HugeTraces()
  readonly #warehouse: Warehouse
  readonly #rules: Rules
  readonly #versions: Versions
  readonly #days: Days
  readonly #index: TraceIndex
  /** By id. Two receivers can give the same id to a batch each. */
  readonly #recent = new LRUCache<number, Batch[]>({
    maxSize: REMEMBERED_SPANS,
    sizeCalculation: (batches) => batches.reduce((total, batch) => total + batch.size + BATCH_OVERHEAD, 0),
  })
  readonly #storedPrices = new WeakSet<Price>()
  readonly #builders = stepBuilders()
  #settleRules: SettleRules | undefined

  constructor(warehouse: Warehouse, rules: Rules, versions: Versions, days: Days) {
    this.#warehouse = warehouse
    this.#rules = rules
    this.#versions = versions
    this.#days = days
    this.#index = new TraceIndex(warehouse)
  }

  /** Writes in an order that a crash can repeat: stale days and the index, then steps, then the done mark. */
  async round(work: readonly Work[], withHugeTraces: boolean, breather: Breather): Promise<void> {
    const began = Date.now()
    const { db } = this.#warehouse
    const rules = await this.#loadSettleRules()
    const notes = new IndexNotes(this.#index)
    const inMemory = new Map(this.#recent.entries())
    const batches = await this.#batchesOf(work, inMemory)
    const keys = new Set<number>()
    const minutes = new Set<number>()
    for (const batch of batches) {
      for (const key of batch.traceKeys()) keys.add(key)
      batch.noteMinutes(minutes)
    }
    await notes.lookUp(keys)
    for (const batch of batches) for (const key of batch.traceKeys()) notes.note(key, 'batch', batch.id)

    const taken = work.map(({ ticket }) => ticket)
    const completed = withHugeTraces ? this.huge.resume(taken, keys) : this.huge.putOff(taken, keys, notes)
    const rows = new StepRows(this.#warehouse, this.#builders, rules, {
      agents: this.#rules.settings.agents,
      replay: [...taken, ...completed].some((ticket) => ticket.replay === 1),
      prepare: (days, prices) => Promise.all([notes.store(), this.#days.markStale(days), this.#storePrices(prices)]),
    })
    const round: Round = { notes, traces: new Traces(this.#warehouse, notes, inMemory, rules), rules, rows, breather }

    let sprawling: Set<number>
    try {
      rows.version = await this.#versions.next()
      const entangled = await settleAlone(round, keys, minutes)
      // A trace that is settled a second time must replace its first rows.
      rows.version = await this.#versions.next()
      sprawling = await settleEntangled(round, entangled, async (calls) => {
        await rows.flush()
        return tracesWithCopies(db, calls)
      })
      await rows.flush()
    } finally {
      await rows.idle()
    }
    // Only now: from here on, the earlier traces of these runs are no longer settled again.
    for (const run of sprawling) notes.note(run, 'sprawling', 0)
    await notes.store()
    await writeTickets(this.#warehouse, completed, true)
    this.huge.noteRound(round.traces.sizes, Date.now() - began)
  }

  close(): Promise<void> {
    return this.#index.close()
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

  async #batchesOf(work: readonly Work[], inMemory: Map<number, Batch[]>): Promise<Batch[]> {
    const unseen = new Set(work.filter(({ batch }) => batch === null).map(({ ticket }) => ticket.batch))
    // What the log has under an id includes all that is remembered of it.
    for (const id of unseen) inMemory.delete(id)
    const batches = [...work.flatMap(({ batch }) => batch ?? []), ...(await readBatches(this.#warehouse, [...unseen]))]
    for (const batch of batches) {
      append(inMemory, batch.id, batch)
      this.#recent.set(batch.id, [...(inMemory.get(batch.id) as Batch[])])
    }
    return batches
  }

  async #storePrices(prices: readonly Price[]): Promise<void> {
    const unseen = prices.filter((price) => !this.#storedPrices.has(price))
    await this.#warehouse.engine.insertBlock('price_cards', blockOf(PRICE_FIELDS, unseen))
    for (const price of unseen) this.#storedPrices.add(price)
  }
}
