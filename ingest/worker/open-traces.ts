import type { Batch } from '../log/batch.ts'
import type { Ticket } from '../log/queue.ts'

/** The traces that a round settles, the minutes in which their spans start, and the tickets that it then completes. */
export interface Scope {
  keys: Set<number>
  minutes: Set<number>
  tickets: Ticket[]
}

const nothing = (): Scope => ({ keys: new Set(), minutes: new Set(), tickets: [] })

/**
 * Under heavy load the next round soon follows, and brings the rest of most traces whose root is missing. Those
 * wait for it, and no longer, so as not to be written twice. Their tickets stay pending meanwhile.
 */
export class OpenTraces {
  #waiting = nothing()

  get waitingTickets(): readonly Ticket[] {
    return this.#waiting.tickets
  }

  /** A round's scope with all that has waited, and without the open traces among `batches`. */
  exchange(own: Scope, batches: readonly Batch[]): Scope {
    const waited = this.#waiting
    const keys = new Set([...waited.keys, ...own.keys])
    const open = new Set(batches.flatMap((batch) => [...batch.traceKeys()]))
    for (const batch of batches) for (const key of batch.rootKeys()) open.delete(key)
    for (const key of open) if (waited.keys.has(key) || !keys.delete(key)) open.delete(key)
    this.#waiting = open.size > 0 ? { ...own, keys: open } : nothing()
    return {
      keys,
      minutes: new Set([...waited.minutes, ...own.minutes]),
      tickets: open.size > 0 ? waited.tickets : [...waited.tickets, ...own.tickets],
    }
  }
}
