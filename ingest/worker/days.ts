import { sql } from 'kysely'
import { MINUTE_MS, rangeOfDay } from '../../schema/calendar.ts'
import { insertRows } from '../../schema/insert.ts'
import { instant } from '../../schema/kysely.ts'
import { isHeld } from '../../schema/lease.ts'
import type { DayState } from '../../schema/tables.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { ROLLUPS, writeRollups } from './rollups.ts'
import type { Versions } from './versions.ts'

/** `awaited` says that a command is waiting to end. */
export type RollUp = (awaited: boolean) => Promise<void>

const QUIET_MS = { idle: 3_000, busy: MINUTE_MS }
/** A day that keeps changing is rolled up for at most a tenth of the time. */
const REST_FACTOR = 10
const MIN_REST_MS = 5_000
const ROWS_PER_ROLLUP = 200_000
/** The rollups of more would take too much memory side by side. */
const MAX_ROWS_SIDE_BY_SIDE = 400_000
/** A report that has just read a pointer must still find its rows. */
const KEEP_REPLACED_MS = 2 * MINUTE_MS

/**
 * The day pointers. Reports read a stale day from its steps, so they never wait for a rollup, and a day is
 * rolled up only once it has gone quiet.
 */
export class Days {
  readonly #warehouse: Warehouse
  readonly #versions: Versions
  readonly #timezone: string
  /** When each stale day last changed. A day that is being rolled up is not in here. */
  readonly #stale = new Map<string, number>()
  readonly #frozen = new Set<string>()
  readonly #replaced = new Map<string, number>()
  #restUntil = 0

  private constructor(warehouse: Warehouse, versions: Versions, timezone: string) {
    this.#warehouse = warehouse
    this.#versions = versions
    this.#timezone = timezone
  }

  static async load(warehouse: Warehouse, versions: Versions, timezone: string): Promise<Days> {
    const days = new Days(warehouse, versions, timezone)
    const rezoned: string[] = []
    for (const { day, state, starts_at } of await warehouse.db.selectFrom('days').selectAll().execute()) {
      if (state === 'frozen') days.#frozen.add(day)
      else if (Date.parse(starts_at) !== rangeOfDay(day, timezone).from) rezoned.push(day)
      else if (state === 'stale') days.#stale.set(day, 0)
    }
    // A predecessor that was paused may yet point at its own rollup of these days. A newer pointer outranks that.
    if (warehouse.engine.shared && days.#stale.size > 0) {
      await days.#point([...days.#stale.keys()], 'stale', await versions.next())
    }
    await days.markStale(rezoned)
    return days
  }

  /** To be awaited before any step of these days is written. */
  async markStale(days: Iterable<string>): Promise<void> {
    const changing = [...days].filter((day) => !this.#frozen.has(day))
    const newlyStale = changing.filter((day) => !this.#stale.has(day))
    if (newlyStale.length > 0) await this.#point(newlyStale, 'stale', await this.#versions.next())
    for (const day of changing) this.#stale.set(day, Date.now())
  }

  /** The days worth rolling up now, oldest first. */
  due(pace: 'idle' | 'busy' | 'finishing'): string[] {
    if (pace !== 'finishing' && Date.now() < this.#restUntil) return []
    const changedBy = pace === 'finishing' ? Number.POSITIVE_INFINITY : Date.now() - QUIET_MS[pace]
    return [...this.#stale.keys()].filter((day) => (this.#stale.get(day) as number) <= changedBy).sort()
  }

  /**
   * Takes the first of these days, and returns the work of rolling them up. Call it between rounds; the work can
   * then run beside later rounds, since a day that they change gets a newer pointer than the one written here.
   */
  async beginRollup(due: readonly string[]): Promise<RollUp> {
    return this.#begin(await this.#firstThatFit(due), 'rolled', due.length)
  }

  /** Likewise, for the last time: no later round changes what these days report. */
  async beginFreezing(expired: readonly string[]): Promise<RollUp> {
    const days = await this.#firstThatFit(expired)
    // Stale meanwhile, since rounds stop marking them now and the rollup may fail.
    await this.markStale(days)
    for (const day of days) this.#frozen.add(day)
    return this.#begin(days, 'frozen', expired.length)
  }

  async #begin(days: readonly string[], state: DayState, dueCount: number): Promise<RollUp> {
    const version = await this.#versions.next()
    for (const day of days) this.#stale.delete(day)
    const { from } = rangeOfDay(days[0] as string, this.#timezone)
    const { to } = rangeOfDay(days.at(-1) as string, this.#timezone)
    return async (awaited) => {
      const began = Date.now()
      const job = { from, to, version, timezone: this.#timezone, final: state === 'frozen' }
      const sideBySide =
        awaited && (await this.#sizesOf(days)).reduce((total, { rows }) => total + rows, 0) <= MAX_ROWS_SIDE_BY_SIDE
      const grains = await writeRollups(this.#warehouse.db, job, sideBySide)
      await this.#point(days, state, version, grains)
      if (days.length < dueCount) return
      await this.dropReplaced()
      this.#restUntil = Date.now() + Math.max(MIN_REST_MS, REST_FACTOR * (Date.now() - began))
    }
  }

  /** Small days share a rollup. Days between them are rolled up too, unused, so they count against the size. */
  async #firstThatFit(due: readonly string[]): Promise<string[]> {
    if (due.length === 1) return [...due]
    const sizes = await this.#sizesOf(due)
    let rows = 0
    const overflow = sizes.find((size) => {
      rows += size.rows
      return rows > ROWS_PER_ROLLUP
    })
    return due.filter((day, index) => index === 0 || overflow === undefined || day < overflow.date)
  }

  /** The metered rows of each day from the first of these to the last. */
  #sizesOf(days: readonly string[]): Promise<{ date: string; rows: number }[]> {
    return this.#warehouse.db
      .selectFrom('step_rows')
      .select([sql<string>`toDate(start_time, ${this.#timezone})`.as('date'), sql<number>`count()`.as('rows')])
      .where('metered', '=', 1)
      .where('start_time', '>=', instant(rangeOfDay(days[0] as string, this.#timezone).from))
      .where('start_time', '<', instant(rangeOfDay(days.at(-1) as string, this.#timezone).to))
      .groupBy('date')
      .orderBy('date')
      .execute()
  }

  async #point(days: readonly string[], state: DayState, version: number, grains: string[] = []): Promise<void> {
    const rows = days.map((day) => {
      const { from, to } = rangeOfDay(day, this.#timezone)
      return { day, starts_at: new Date(from), ends_at: new Date(to), state, version, grains: JSON.stringify(grains) }
    })
    await insertRows(this.#warehouse.engine, 'day_pointers', rows)
  }

  /** Drops the versions that no day has pointed at for `keepMs`. Call it when no rollup is under way. */
  async dropReplaced(keepMs = KEEP_REPLACED_MS): Promise<void> {
    const { db, engine } = this.#warehouse
    const current = db.selectFrom('days').select('version').where('state', '!=', 'stale')
    for (const { table } of ROLLUPS) {
      const rollup = db.selectFrom(table as 'daily_rollup')
      for (const { version } of await rollup
        .select('version')
        .where('version', 'not in', current)
        .where('version', '<', this.#versions.end)
        .groupBy('version')
        .execute()) {
        const name = `${table} ${version}`
        const since = this.#replaced.get(name) ?? Date.now()
        this.#replaced.set(name, since)
        if (Date.now() - since < keepMs) continue
        // A backup may have copied the pointer to it.
        if (await isHeld(engine, 'backup')) return
        await sql`ALTER TABLE ${sql.table(table)} DROP PARTITION ${version}`.execute(db)
        this.#replaced.delete(name)
      }
    }
  }
}
