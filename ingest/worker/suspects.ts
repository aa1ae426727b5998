import { log } from '../../config/log.ts'
import type { Ticket } from '../log/queue.ts'

interface Suspect {
  ticket: Ticket
  failures: number
  retryAt: number
  error: unknown
}

const FIRST_WAIT_MS = 5_000
const LONGEST_WAIT_MS = 600_000

/**
 * Keeps a batch that cannot be settled from blocking all others. After a failure rounds shrink, until a batch fails
 * alone. It then stays in the queue, and is tried alone at growing intervals.
 */
export class Suspects {
  #roundTickets = Number.POSITIVE_INFINITY
  readonly #byTicket = new Map<string, Suspect>()

  /** One failure may have been the warehouse's. */
  get setAside(): Suspect[] {
    return [...this.#byTicket.values()].filter(({ failures }) => failures > 1)
  }

  /** Of the oldest tickets in the queue, those that may be tried now. */
  ready(queued: readonly Ticket[]): Ticket[] {
    if (this.#byTicket.size === 0) return [...queued]
    const ids = new Set(queued.map(({ ticket }) => ticket))
    for (const id of this.#byTicket.keys()) if (!ids.has(id)) this.#byTicket.delete(id)
    return queued.filter(({ ticket }) => (this.#byTicket.get(ticket)?.retryAt ?? 0) <= Date.now())
  }

  /** The first of these, as many as may share a round. */
  narrow(tickets: readonly Ticket[]): Ticket[] {
    const suspect = tickets.findIndex(({ ticket }) => this.#byTicket.has(ticket))
    return tickets.slice(0, Math.min(this.#roundTickets, suspect < 0 ? tickets.length : Math.max(1, suspect)))
  }

  succeeded(tickets: readonly Ticket[]): void {
    this.#roundTickets *= 2
    for (const { ticket } of tickets) this.#byTicket.delete(ticket)
  }

  failed(tickets: readonly Ticket[], error: unknown): void {
    this.#roundTickets = Math.max(1, Math.floor(tickets.length / 2))
    const [ticket] = tickets
    if (ticket === undefined || tickets.length > 1) return
    const failures = (this.#byTicket.get(ticket.ticket)?.failures ?? 0) + 1
    const waitMs = failures === 1 ? 0 : Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (failures - 2))
    this.#byTicket.set(ticket.ticket, { ticket, failures, retryAt: Date.now() + waitMs, error })
    if (failures === 2) log.error({ err: error, batch: ticket.batch }, 'a batch cannot be settled and was set aside')
  }
}
