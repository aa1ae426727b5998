import pRetry from 'p-retry'
import { log } from '../../config/log.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { Allowance } from '../allowance.ts'
import { owedMessage } from './owed.ts'
import { DeliveryError, post, type Webhook } from './post.ts'
import { readProgress, writeProgress } from './progress.ts'

const BURST_MESSAGES = 10
const MESSAGE_INTERVAL_MS = MINUTE_MS
const RETRIES = { retries: 5, minTimeout: 1_000 }
/** After the retries are spent, or a refusal that will not pass by itself. */
const PAUSE_MS = MINUTE_MS
const LONGEST_PAUSE_MS = 15 * MINUTE_MS

/** Delivers to one webhook, a message at a time. It never gives up: what is owed gathers into the next message. */
export class Courier {
  /** There may be alerts to deliver. */
  owes = true
  readonly #warehouse: Warehouse
  readonly #allowance = new Allowance((BURST_MESSAGES - 1) * MESSAGE_INTERVAL_MS, MESSAGE_INTERVAL_MS)
  readonly #stopped = new AbortController()
  #busy = false
  #attempt: Promise<void> | undefined
  #pausedUntil = 0

  constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
  }

  /** Starts a delivery in the background, if one is due. */
  nudge(webhook: Webhook, baseUrl: string): void {
    if (!this.owes || this.#busy || this.#allowance.waitMs > 0 || performance.now() < this.#pausedUntil) return
    this.owes = false
    this.#busy = true
    const attempt = (): Promise<void> => {
      this.#attempt = this.#deliver(webhook, baseUrl)
      return this.#attempt
    }
    const { signal } = this.#stopped
    const shouldRetry = (error: Error): boolean =>
      error instanceof DeliveryError && error.passing && !error.retryAfterMs
    pRetry(attempt, { ...RETRIES, shouldRetry, signal })
      .catch((error: Error) => {
        if (signal.aborted) return
        log.warn({ webhook: webhook.name, cause: error.message }, 'alerts were not delivered and will be retried')
        const asked = error instanceof DeliveryError ? error.retryAfterMs : 0
        this.#pausedUntil = performance.now() + Math.min(asked || PAUSE_MS, LONGEST_PAUSE_MS)
        this.owes = true
      })
      .finally(() => {
        this.#busy = false
      })
  }

  /** Waits for a request that is under way, so that its outcome is recorded. */
  async stop(): Promise<void> {
    this.#stopped.abort()
    await this.#attempt?.catch(() => undefined)
  }

  async #deliver(webhook: Webhook, baseUrl: string): Promise<void> {
    const warehouse = this.#warehouse
    const progress = await readProgress(warehouse.db, webhook.name)
    const owed = await owedMessage(warehouse.db, webhook.name, progress.through, baseUrl)
    if (owed === null) return
    try {
      await post(webhook, owed.message)
    } catch (error) {
      const { message: failure } = error as DeliveryError
      if (failure !== progress.failure) await writeProgress(warehouse, webhook.name, { ...progress, failure })
      throw error
    }
    this.#allowance.spend(MESSAGE_INTERVAL_MS)
    await writeProgress(warehouse, webhook.name, { through: owed.through, failure: null })
  }
}
