import { setImmediate, setTimeout as sleep } from 'node:timers/promises'

/** About half a millisecond of settling. */
const SPANS_BETWEEN_BREATHS = 64

/** Lets requests be answered during a long stretch of settling. */
export class Breather {
  readonly #sendersAreWaiting: () => boolean
  #spans = 0

  constructor(sendersAreWaiting: () => boolean) {
    this.#sendersAreWaiting = sendersAreWaiting
  }

  /** Whether to `await breathe()` now, after this many more spans. */
  due(spans: number): boolean {
    this.#spans += spans
    return this.#spans >= SPANS_BETWEEN_BREATHS
  }

  /** A sender that is kept waiting drops spans, while the log can wait, so decoding gets the core first. */
  breathe(): Promise<void> {
    this.#spans = 0
    return this.#sendersAreWaiting() ? sleep(1) : setImmediate()
  }
}
