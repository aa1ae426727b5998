import type { Ticket } from '../log/queue.ts'
import type { Span } from '../span.ts'

const MAX_SPANS = 80_000

/** Spans that the receiver passes to a worker in the same process, which saves reading them back from the log. */
export class Handoff {
  readonly #byTicket = new Map<string, readonly Span[]>()
  #size = 0

  /** Whether the worker is as far behind as it should get, once `coming` more spans are handed over. */
  isFull(coming: number): boolean {
    return this.#size + coming >= MAX_SPANS
  }

  get size(): number {
    return this.#size
  }

  put({ ticket }: Ticket, spans: readonly Span[]): void {
    if (this.isFull(0)) return
    this.#byTicket.set(ticket, spans)
    this.#size += spans.length
  }

  take({ ticket }: Ticket): readonly Span[] | undefined {
    const spans = this.#byTicket.get(ticket)
    this.#byTicket.delete(ticket)
    this.#size -= spans?.length ?? 0
    return spans
  }

  /** For a worker that stops settling: its batches may be settled elsewhere, and would then never be taken. */
  clear(): void {
    this.#byTicket.clear()
    this.#size = 0
  }
}
