import type { Batch } from '../log/batch.ts'
import type { Ticket } from '../log/queue.ts'

/** The worker reads any more from the log. */
const MAX_HELD_SPANS = 100_000
/** Exporters drop what they cannot send, so a burst is taken at once, up to some twenty seconds of settling. */
const MAX_SPANS_BEHIND = 2_000_000

/** What the receiver has committed and a worker in the same process has yet to take. */
export class Handoff {
  readonly #waiting = new Map<string, Batch[] | null>()
  #spans = 0
  #heldSpans = 0

  get size(): number {
    return this.#spans
  }

  /** Whether the worker is as far behind as it should get. A sender that can wait gains nothing by running ahead. */
  isFull(canWait: boolean): boolean {
    return this.#spans >= (canWait ? MAX_HELD_SPANS : MAX_SPANS_BEHIND)
  }

  put({ ticket, spans }: Ticket, batch: Batch[]): void {
    const holds = this.#heldSpans <= MAX_HELD_SPANS
    this.#waiting.set(ticket, holds ? batch : null)
    this.#spans += spans
    if (holds) this.#heldSpans += spans
  }

  /** Whether its batch is held in memory. */
  holds({ ticket }: Ticket): boolean {
    return Boolean(this.#waiting.get(ticket))
  }

  /** The batch, if it is held in memory. */
  take({ ticket, spans }: Ticket): Batch[] | null {
    const batch = this.#waiting.get(ticket) ?? null
    if (this.#waiting.delete(ticket)) this.#spans -= spans
    if (batch !== null) this.#heldSpans -= spans
    return batch
  }

  /** For a worker that stops settling: its batches may be settled elsewhere, and would then never be taken. */
  clear(): void {
    this.#waiting.clear()
    this.#spans = 0
    this.#heldSpans = 0
  }
}
