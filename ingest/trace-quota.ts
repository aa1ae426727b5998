import { LRUCache } from 'lru-cache'
import type { Batch } from './log/batch.ts'

/** A trace is settled whole, in memory. This many spans is nearly always one trace id that was never renewed. */
export const MAX_TRACE_SPANS = 200_000
/** Smaller shares of a batch are left to the worker, which sees the whole trace. */
const COUNTED_FROM = 50

/** Knows the traces that have reached their limit, resends included. */
export class TraceQuota {
  readonly #counts = new LRUCache<number, number>({ max: 10_000 })
  readonly #full = new LRUCache<number, true>({ max: 1_000 })

  get fullTraces(): Set<number> {
    return new Set(this.#full.keys())
  }

  /** Counts a batch as it is committed, since the worker may be far behind. */
  add(batch: Batch): void {
    for (const [key, spans] of batch.tracesOfAtLeast(COUNTED_FROM)) this.note(key, (this.#counts.get(key) ?? 0) + spans)
  }

  /** The trace has at least this many spans. */
  note(key: number, spans: number): void {
    this.#counts.set(key, Math.max(spans, this.#counts.get(key) ?? 0))
    if (spans >= MAX_TRACE_SPANS) this.#full.set(key, true)
  }
}
