import { LRUCache } from 'lru-cache'
import { append } from '../../config/multimap.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Batch } from '../log/batch.ts'
import type { Ticket } from '../log/queue.ts'
import { readBatches } from '../log/read-log.ts'

/** A ticket, with its batch when this process received it. */
export interface Work {
  ticket: Ticket
  batch: Batch[] | null
}

/** The rest of a trace nearly always follows within seconds. */
const REMEMBERED_SPANS = 110_000
/** A batch takes this much room, in spans, however few it has. */
const BATCH_OVERHEAD = 200

/** Gets each round its batches: from the receiver, or else from the log. */
export class Batches {
  readonly #warehouse: Warehouse
  /** By id. Two receivers can give the same id to a batch each. */
  readonly #recent = new LRUCache<number, Batch[]>({
    maxSize: REMEMBERED_SPANS,
    sizeCalculation: (batches) => batches.reduce((total, batch) => total + batch.size + BATCH_OVERHEAD, 0),
  })
  #ahead: { tickets: readonly Ticket[]; batches: Promise<Batch[] | null> } | null = null

  constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
  }

  /** The round's own batches, and by id those with the recent ones. */
  async of(work: readonly Work[]): Promise<{ batches: Batch[]; inMemory: Map<number, Batch[]> }> {
    const inMemory = new Map(this.#recent.entries())
    const unseen = work.filter(({ batch }) => batch === null).map(({ ticket }) => ticket)
    // What the log has under an id includes all that is remembered of it.
    for (const { batch } of unseen) inMemory.delete(batch)
    const read = await this.#readRest(unseen)
    const batches = [...work.flatMap(({ batch }) => batch ?? []), ...read]
    for (const batch of batches) {
      append(inMemory, batch.id, batch)
      this.#recent.set(batch.id, [...(inMemory.get(batch.id) as Batch[])])
    }
    return { batches, inMemory }
  }

  /** Starts reading what the next round will probably ask for. If that fails, the round reads it for itself. */
  readAhead(tickets: readonly Ticket[]): void {
    this.#ahead = { tickets, batches: this.#read(tickets).catch(() => null) }
  }

  async close(): Promise<void> {
    await this.#ahead?.batches
    this.#ahead = null
    this.#recent.clear()
  }

  async #readRest(wanted: readonly Ticket[]): Promise<Batch[]> {
    const { tickets = [], batches } = this.#ahead ?? {}
    this.#ahead = null
    const read = await batches
    if (!read || !tickets.every(({ ticket }, index) => ticket === wanted[index]?.ticket)) return this.#read(wanted)
    return [...read, ...(await this.#read(wanted.slice(tickets.length)))]
  }

  #read(tickets: readonly Ticket[]): Promise<Batch[]> {
    return readBatches(this.#warehouse, [...new Set(tickets.map(({ batch }) => batch))])
  }
}
