import type { Batch } from '../log/batch.ts'
import type { Ticket } from '../log/queue.ts'

const MAX_SPANS = 130_000
/** Room that is kept for while the worker waits on ClickHouse, when the thread would otherwise have nothing to do. */
const KEPT_BACK_SPANS = 45_000

/** Spans that the receiver passes to a worker in the same process, which saves reading them back from the log. */
export class Handoff {
  readonly #byTicket = new Map<string, Batch>()
  #size = 0
  workerIsComputing = false

  /** Whether the worker is as far behind as it should get, once `coming` more spans are handed over. */
  isFull(coming: number): boolean {
    return this.#size + coming >= MAX_SPANS - (this.workerIsComputing ? KEPT_BACK_SPANS : 0)
  }

  get size(): number {
    return this.#size
  }

  put({ ticket }: Ticket, batch: Batch): void {
    if (this.#size >= MAX_SPANS) return
    this.#byTicket.set(ticket, batch)
    this.#size += batch.size
  }

  take({ ticket }: Ticket): Batch | undefined {
    const batch = this.#byTicket.get(ticket)
    this.#byTicket.delete(ticket)
    this.#size -= batch?.size ?? 0
    return batch
  }

  /** For a worker that stops settling: its batches may be settled elsewhere, and would then never be taken. */
  clear(): void {
    this.#byTicket.clear()
    this.#size = 0
  }
}
