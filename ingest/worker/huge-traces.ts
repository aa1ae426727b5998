import { LRUCache } from 'lru-cache'
import type { Ticket } from '../log/queue.ts'
import type { IndexNotes } from './index-notes.ts'

const HUGE_SPANS = 5_000
/** Huge traces get at most a fifth of the worker's time. */
const REST_FACTOR = 4
const MIN_REST_MS = 1_000

/**
 * A trace is settled whole, so a huge one that keeps growing is put off for a while. Its batches stay pending
 * in the queue meanwhile, and the other traces in them are settled as usual.
 */
export class HugeTraces {
  /** By key. */
  readonly sizes = new LRUCache<number, number>({ max: 1_000 })
  readonly #keys = new Set<number>()
  readonly #tickets = new Map<string, Ticket>()
  #restUntil = 0

  get waitingTickets(): number {
    return this.#tickets.size
  }

  get due(): boolean {
    return this.#tickets.size > 0 && Date.now() >= this.#restUntil
  }

  holds(ticket: Ticket): boolean {
    return this.#tickets.has(ticket.ticket)
  }

  /** Takes the huge traces out of a round's keys, and returns the tickets that it still completes. */
  putOff(tickets: readonly Ticket[], keys: Set<number>, notes: IndexNotes): Ticket[] {
    const huge = [...this.sizes.keys()].filter((key) => keys.delete(key))
    const batches = new Set(huge.flatMap((key) => notes.of(key).map(({ target }) => target)))
    for (const key of huge) this.#keys.add(key)
    for (const ticket of tickets) if (batches.has(ticket.batch)) this.#tickets.set(ticket.ticket, ticket)
    return tickets.filter((ticket) => !this.holds(ticket))
  }

  /** Adds what was put off to a round, and returns the tickets that it then completes. */
  resume(tickets: readonly Ticket[], keys: Set<number>): Ticket[] {
    for (const key of this.#keys) keys.add(key)
    const completes = [...tickets, ...this.#tickets.values()]
    this.#keys.clear()
    this.#tickets.clear()
    return completes
  }

  /** `sizes` has the span count of each trace that the round settled. */
  noteRound(sizes: Map<number, number>, tookMs: number): void {
    for (const [key, size] of sizes) {
      if (size < HUGE_SPANS) continue
      this.sizes.set(key, size)
      this.#restUntil = Date.now() + Math.max(MIN_REST_MS, REST_FACTOR * tookMs)
    }
  }
}
