import { setTimeout as sleep } from 'node:timers/promises'
import { log } from '../../config/log.ts'
import type { Settings } from '../../config/settings.ts'
import { DAY_MS, instantOf, MINUTE_MS, rangeOfDay, wallClock } from '../../schema/calendar.ts'
import { isHeld } from '../../schema/lease.ts'
import { raiseMark, readState, writeState } from '../../schema/state.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { readBacklog } from '../log/queue.ts'
import type { Days, RollUp } from './days.ts'
import type { Intake } from './intake.ts'
import { type Expiry, purge } from './purge.ts'

const CHECK_MS = 10 * MINUTE_MS
/** Old history that is being imported must not expire halfway through. */
const IMPORT_QUIET_MS = 60 * MINUTE_MS
/** Nor may a sender with a wrong clock put expiry off for good. */
const LONGEST_IMPORT_MS = DAY_MS
/** Receivers in other processes learn of an expiry within a second. */
const RECEIVER_LAG_MS = 3_000

/**
 * Expires old days, in steps that a crash can repeat: their spans are no longer accepted; what was accepted is
 * settled; the days are rolled up for the last time and frozen; their traces are deleted.
 */
export class Retention {
  readonly #warehouse: Warehouse
  readonly #settings: Settings
  readonly #days: Days
  readonly #intake: Intake
  readonly #stopped = new AbortController()
  #checkAt = 0
  /** The expiry under way. */
  #expiry: Expiry | null = null
  #purging: Promise<void> | null = null

  constructor(warehouse: Warehouse, settings: Settings, days: Days, intake: Intake) {
    this.#warehouse = warehouse
    this.#settings = settings
    this.#days = days
    this.#intake = intake
  }

  /** The next rollup that an expiry needs, if any. Call it between rounds, when no rollup is under way. */
  async nextRollup(): Promise<RollUp | null> {
    const expiry = this.#expiry ?? (await this.#begin())
    this.#expiry = expiry
    if (expiry === null || Date.now() < expiry.settledBy) return null
    if ((await readBacklog(this.#warehouse.db, expiry.settledBy)).spans > 0) return null
    const open = await this.#openDays(expiry.before)
    if (open.length > 0) return this.#days.beginFreezing(open.map(({ day }) => day))
    this.#expiry = null
    // A backup that began before the freeze still needs the steps.
    if (await isHeld(this.#warehouse.engine, 'backup')) return null
    this.#purging = purge(this.#warehouse.engine, expiry, this.#stopped.signal)
      .then(() => raiseMark(this.#warehouse, 'purged_before', expiry.before))
      .catch((error: unknown) => {
        if (!this.#stopped.signal.aborted) log.warn({ err: error }, 'deleting expired spans failed and will be retried')
      })
      .finally(() => {
        this.#purging = null
      })
    return null
  }

  /** Sees an expiry through, for a process that will not be back soon. */
  async finish(): Promise<void> {
    await sleep(Math.max(0, (this.#expiry?.settledBy ?? 0) + 1 - Date.now()))
    for (let rollUp = await this.nextRollup(); rollUp !== null; rollUp = await this.nextRollup()) await rollUp(true)
    await this.#purging
  }

  async close(): Promise<void> {
    this.#stopped.abort()
    await this.#purging
  }

  async #begin(): Promise<Expiry | null> {
    if (this.#purging !== null || Date.now() < this.#checkAt) return null
    this.#checkAt = Date.now() + CHECK_MS
    const warehouse = this.#warehouse
    const state = await readState(warehouse, 'retention_days', 'expired_before', 'purged_before')
    const wanted = String(this.#settings.retention_days ?? '')
    const justSet = wanted !== (state.retention_days ?? '')
    const before = Math.max(Number(state.expired_before ?? 0), await this.#endOfOldDays(justSet))
    const due = before > Number(state.purged_before ?? 0)
    if (due) await this.#intake.closeBefore(before)
    if (justSet) await writeState(warehouse, 'retention_days', wanted)
    return due ? { before, settledBy: Date.now() + (warehouse.engine.shared ? RECEIVER_LAG_MS : 0) } : null
  }

  /** 0 when there are none to expire now. */
  async #endOfOldDays(justSet: boolean): Promise<number> {
    const { retention_days, timezone } = this.#settings
    if (retention_days === undefined) return 0
    const firstKept = wallClock(Date.now(), timezone).startOf('day').subtract(retention_days, 'day')
    const end = (await this.#openDays(instantOf(firstKept, timezone))).at(-1)?.to ?? 0
    if (end === 0 || justSet) return end
    const now = Date.now()
    const { first, last } = await this.#warehouse.db
      .selectFrom('span_log')
      .select((row) => [row.fn.min('batch').as('first'), row.fn.max('batch').as('last')])
      .where('batch', '>', now - LONGEST_IMPORT_MS - IMPORT_QUIET_MS)
      .where('start_ms', '<', end)
      .executeTakeFirstOrThrow()
    return last > now - IMPORT_QUIET_MS && first > now - LONGEST_IMPORT_MS ? 0 : end
  }

  async #openDays(endingBy: number): Promise<{ day: string; to: number }[]> {
    const days = await this.#warehouse.db.selectFrom('days').selectAll().orderBy('day').execute()
    return days
      .filter(({ state }) => state !== 'frozen')
      .map(({ day }) => ({ day, to: rangeOfDay(day, this.#settings.timezone).to }))
      .filter(({ to }) => to <= endingBy)
  }
}
