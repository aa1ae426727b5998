import { log } from '../../config/log.ts'
import { Allowance } from '../allowance.ts'
import type { Round } from './changes.ts'

export interface Pace {
  /** The part of the time that it may take, over the long term. */
  share: number
  shortestRestMs: number
  longestRestMs: number
}

const SAVED_MS = 60_000

/** A recurring task that keeps to its share of the time. The rounds that it has not seen wait for its next turn. */
export class Duty {
  readonly #pace: Pace
  readonly #task: (rounds: readonly Round[]) => Promise<void>
  readonly #allowance: Allowance
  #unseen: Round[] = []
  #failing = false
  #lastRan = Number.NEGATIVE_INFINITY

  constructor(pace: Pace, task: (rounds: readonly Round[]) => Promise<void>) {
    this.#pace = pace
    this.#task = task
    this.#allowance = new Allowance(SAVED_MS, pace.longestRestMs)
  }

  notify(rounds: readonly Round[]): void {
    this.#unseen = this.#unseen.concat(rounds)
  }

  async runIfDue(): Promise<void> {
    const began = performance.now()
    if (this.#allowance.waitMs > 0 || began - this.#lastRan < this.#pace.shortestRestMs) return
    this.#lastRan = began
    try {
      await this.#task(this.#unseen)
      this.#unseen = []
      this.#failing = false
    } catch (error) {
      if (!this.#failing) log.error({ err: error }, 'checking for alerts failed and will be retried')
      this.#failing = true
    }
    this.#allowance.spend((performance.now() - began) / this.#pace.share)
  }
}
