import { LRUCache } from 'lru-cache'
import type { Price } from '../../pricing/types.ts'
import { dayFinder } from '../../schema/calendar.ts'
import { TsvWriter } from '../../schema/tsv.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { keyOf } from '../log/keys.ts'
import { type Ticket, writeTickets } from '../log/queue.ts'
import { readBatches } from '../log/read-log.ts'
import { append } from '../multimap.ts'
import type { Rules } from '../rules.ts'
import { Labeller } from '../settle/labeller.ts'
import type { SettleRules } from '../settle/settle.ts'
import type { Span } from '../span.ts'
import { Breather } from './breathe.ts'
import type { Days } from './days.ts'
import { Group } from './group.ts'
import { HugeTraces } from './huge-traces.ts'
import { StepRows } from './step-rows.ts'
import { TraceIndex } from './trace-index.ts'
import type { Versions } from './versions.ts'

/** A ticket, with its spans when this process received them. */
export interface Work {
  ticket: Ticket
  spans: readonly Span[] | undefined
}

const REMEMBERED_SPANS = 50_000

/** Settles rounds under one set of rules. Its memory is only a cache, and is thrown away after any failure. */
export class Settler {
  readonly huge = new HugeTraces()
  readonly #warehouse: Warehouse
  readonly #rules: Rules
  readonly #versions: Versions
  readonly #days: Days
  readonly #index: TraceIndex
  readonly #openTraces = new LRUCache<number, Span[]>({
    maxSize: REMEMBERED_SPANS,
    sizeCalculation: (spans) => spans.length,
  })
  readonly #storedPrices = new WeakSet<Price>()
  #settleRules: SettleRules | undefined

  constructor(warehouse: Warehouse, rules: Rules, versions: Versions, days: Days) {
    this.#warehouse = warehouse
    this.#rules = rules
    this.#versions = versions
    this.#days = days
    this.#index = new TraceIndex(warehouse)
  }

  /**
   * Writes in an order that a crash can repeat: stale days and the index, then steps, then the done mark.
   */
  async round(work: readonly Work[], withHugeTraces: boolean): Promise<void> {
    const began = Date.now()
    const rules = await this.#loadSettleRules()
    const { arrivals, places, wholeBatches } = await this.#collect(work)
    const taken = work.map(({ ticket }) => ticket)
    const { keys, completes: tickets } = withHugeTraces
      ? { keys: [], completes: this.huge.resume(taken, arrivals) }
      : this.huge.putOff(taken, arrivals, places)
    for (const key of keys) this.#openTraces.delete(key)

    const group = new Group({ db: this.#warehouse.db, index: this.#index, openTraces: this.#openTraces, rules })
    await group.settle(arrivals, wholeBatches)
    await group.indexPlaces(places)
    const [rows] = await Promise.all([
      this.#encode(
        group,
        rules,
        [...taken, ...tickets].some((ticket) => ticket.replay === 1),
      ),
      this.#index.store(group.newEntries),
    ])
    await Promise.all([this.#days.markStale(rows.days), this.#storePrices(rows.prices)])
    await rows.insert(this.#warehouse)
    await this.#index.store(group.sprawlingEntries)
    await writeTickets(this.#warehouse, tickets, true)
    this.huge.noteRound(group.sizes, Date.now() - began)
  }

  close(): Promise<void> {
    return this.#index.close()
  }

  async #loadSettleRules(): Promise<SettleRules> {
    const { labels, timezone } = this.#rules.settings
    this.#settleRules ??= {
      labeller: new Labeller(labels),
      book: await this.#rules.priceBook(),
      dayOf: dayFinder(timezone),
    }
    return this.#settleRules
  }

  async #collect(
    work: readonly Work[],
  ): Promise<{ arrivals: Map<number, Span[]>; places: Map<number, number[]>; wholeBatches: Set<number> }> {
    const arrivals = new Map<number, Span[]>()
    const places = new Map<number, number[]>()
    const add = (batch: number, span: Span): void => {
      const key = keyOf(span.traceId)
      append(arrivals, key, span)
      if (places.get(key)?.at(-1) !== batch) append(places, key, batch)
    }
    for (const { ticket, spans = [] } of work) for (const span of spans) add(ticket.batch, span)
    const wholeBatches = new Set(work.filter(({ spans }) => spans === undefined).map(({ ticket }) => ticket.batch))
    await readBatches(this.#warehouse.db, [...wholeBatches], add)
    return { arrivals, places, wholeBatches }
  }

  async #encode({ trees }: Group, rules: SettleRules, replay: boolean): Promise<StepRows> {
    const count = trees.reduce((total, { steps }) => total + steps.length, 0)
    const rows = new StepRows(rules, this.#rules.settings.agents, await this.#versions.next(), count)
    const breather = new Breather()
    for (const tree of trees) {
      rows.addSuperseded(tree)
      for (const step of tree.steps) {
        rows.addStep(step, replay)
        if (breather.due(1)) await breather.breathe()
      }
    }
    return rows
  }

  async #storePrices(prices: Set<Price>): Promise<void> {
    const unseen = [...prices].filter((price) => !this.#storedPrices.has(price))
    if (unseen.length === 0) return
    const rows = new TsvWriter()
    for (const price of unseen) rows.text(price.id).text(JSON.stringify(price)).endRow()
    await this.#warehouse.engine.insertTsv('price_cards', ['id', 'card'], rows.finish())
    for (const price of unseen) this.#storedPrices.add(price)
  }
}
