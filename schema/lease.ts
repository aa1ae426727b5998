import { randomUUID } from 'node:crypto'
import type { Engine } from './engine/engine.ts'

export type Job = 'worker' | 'backup'

/** The right to do a job that only one process may do at a time. It renews itself until it is released. */
export interface Lease {
  /** Above that of every earlier holder; `null` where no other process could be one. */
  readonly term: number | null
  /** Whether it has never run out, not even for a moment in which nobody took it. */
  readonly unbroken: boolean
  /** Throws `LeaseLost` if it is known to be lost. Asks ClickHouse only when a renewal is overdue. */
  check(): Promise<void>
  /** Asks ClickHouse. If it passes, whoever holds the lease next sees all that was written before the call. */
  confirm(): Promise<void>
  release(): Promise<void>
}

export class LeaseLost extends Error {
  constructor() {
    super('Another process has taken over')
  }
}

interface Taking {
  /** Takes it from a live holder. */
  seize?: boolean
  /** A term that has been used, although its claim may be gone. */
  above?: number
}

const LIFETIME_MS = 10_000
const RENEWAL_MS = 2_000

/** `null` while someone else holds it. */
export async function takeLease(engine: Engine, job: Job, { seize, above = 0 }: Taking = {}): Promise<Lease | null> {
  if (!engine.shared) return !seize && (await isHeld(engine, job)) ? null : takeLocally(engine, job)
  const [latest] = await latestTerm(engine, job)
  if (latest?.live && !seize) return null
  const lease = new SharedLease(engine, job, Math.max(above, latest?.term ?? 0) + 1)
  return (await lease.claim()) ? lease : null
}

export async function isHeld(engine: Engine, job: Job): Promise<boolean> {
  if (!engine.shared) return localHolders.get(engine)?.has(job) ?? false
  return (await latestTerm(engine, job))[0]?.live === 1
}

function latestTerm(engine: Engine, job: Job): Promise<{ term: number; live: 0 | 1 }[]> {
  return engine.query(
    `SELECT term, max(expires_at) > now64(3) AS live FROM leases FINAL
     WHERE job = '${job}' GROUP BY term ORDER BY term DESC LIMIT 1`,
  )
}

const localHolders = new WeakMap<Engine, Map<Job, Lease>>()

function takeLocally(engine: Engine, job: Job): Lease {
  const holders = localHolders.get(engine) ?? new Map<Job, Lease>()
  const confirm = async (): Promise<void> => {
    if (holders.get(job) !== lease) throw new LeaseLost()
  }
  const release = async (): Promise<void> => {
    if (holders.get(job) === lease) holders.delete(job)
  }
  const lease: Lease = { term: null, unbroken: true, check: confirm, confirm, release }
  localHolders.set(engine, holders.set(job, lease))
  return lease
}

/**
 * ClickHouse has no compare-and-set. A claimant writes its claim and then looks for rivals, so of two that claim
 * one term at least one sees the other and withdraws. Clocks decide only when to try, never who may write.
 */
class SharedLease implements Lease {
  readonly term: number
  readonly #engine: Engine
  readonly #job: Job
  readonly #holder = randomUUID()
  #renewals = 0
  #renewedAt = Date.now()
  #lapsed = false
  #lost = false
  #timer: NodeJS.Timeout | undefined

  constructor(engine: Engine, job: Job, term: number) {
    this.#engine = engine
    this.#job = job
    this.term = term
  }

  get unbroken(): boolean {
    return !this.#lost && !this.#lapsed && !this.#overdue
  }

  get #overdue(): boolean {
    return Date.now() - this.#renewedAt > LIFETIME_MS
  }

  async claim(): Promise<boolean> {
    try {
      await this.#write(LIFETIME_MS)
      this.#lost = await this.#hasRivalFrom(this.term)
    } catch (error) {
      await this.release()
      throw error
    }
    if (this.#lost) await this.release()
    else this.#scheduleRenewal()
    return !this.#lost
  }

  async check(): Promise<void> {
    if (this.#lost || this.#overdue) await this.confirm()
  }

  async confirm(): Promise<void> {
    if (this.#lost || (await this.#hasRivalFrom(this.term + 1))) {
      this.#lost = true
      throw new LeaseLost()
    }
  }

  async release(): Promise<void> {
    this.#lost = true
    clearTimeout(this.#timer)
    // If this fails, it runs out by itself.
    await this.#write(0).catch(() => undefined)
  }

  #scheduleRenewal(): void {
    if (this.#lost) return
    this.#timer = setTimeout(async () => {
      // A failure shows in the next check.
      await this.#renew().catch(() => undefined)
      this.#scheduleRenewal()
    }, RENEWAL_MS).unref()
  }

  async #renew(): Promise<void> {
    const began = Date.now()
    await this.#write(LIFETIME_MS)
    await this.confirm()
    this.#lapsed ||= this.#overdue
    this.#renewedAt = began
  }

  async #hasRivalFrom(term: number): Promise<boolean> {
    const rivals = `SELECT 1 FROM leases WHERE job = '${this.#job}' AND term >= ${term} AND holder != '${this.#holder}'`
    return (await this.#engine.query(`${rivals} LIMIT 1`)).length > 0
  }

  #write(lifetimeMs: number): Promise<void> {
    return this.#engine.command(
      `INSERT INTO leases SELECT '${this.#job}', ${this.term}, '${this.#holder}', ${++this.#renewals},
       now64(3) + toIntervalMillisecond(${lifetimeMs})`,
    )
  }
}
