/** Paces work: a burst may use the time saved up, and after that each use is paid for by waiting. */
export class Allowance {
  readonly #savedMs: number
  readonly #longestWaitMs: number
  #readyAt = Number.NEGATIVE_INFINITY

  constructor(savedMs: number, longestWaitMs: number) {
    this.#savedMs = savedMs
    this.#longestWaitMs = longestWaitMs
  }

  get waitMs(): number {
    return Math.max(0, this.#readyAt - performance.now())
  }

  spend(ms: number): void {
    const now = performance.now()
    this.#readyAt = Math.min(Math.max(this.#readyAt, now - this.#savedMs) + ms, now + this.#longestWaitMs)
  }
}
