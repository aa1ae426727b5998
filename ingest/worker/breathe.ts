import { setImmediate } from 'node:timers/promises'

/** About half a millisecond of settling. */
const SPANS_BETWEEN_BREATHS = 64

/** Lets requests be answered during a long stretch of settling. */
export class Breather {
  #spans = 0

  /** Whether to `await breathe()` now, after this many more spans. */
  due(spans: number): boolean {
    this.#spans += spans
    return this.#spans >= SPANS_BETWEEN_BREATHS
  }

  breathe(): Promise<void> {
    this.#spans = 0
    return setImmediate()
  }
}
