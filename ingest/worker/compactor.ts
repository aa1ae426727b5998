import { log } from '../../config/log.ts'
import { isoTime, MINUTE_MS } from '../../schema/calendar.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { readBacklog } from '../log/queue.ts'

/** Below either, merging a whole month costs more than it saves. */
const WORTH_MERGING = { spans: 20_000, shareOfRows: 0.2 }

/**
 * Merges the months that a replay has written again. ClickHouse leaves large parts alone for weeks, and until then
 * the replaced steps take their room on disk and slow every query that reads steps. No answer depends on it.
 */
export class Compactor {
  readonly #warehouse: Warehouse
  /** Roughly, by month as in 202609. */
  readonly #replayed = new Map<string, number>()
  #merging: Promise<void> | null = null
  #closed = false

  constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
  }

  /** This many spans, which began in these epoch minutes, were settled again. */
  noteReplay(spans: number, minutes: ReadonlySet<number>): void {
    if (spans === 0) return
    for (const minute of minutes) {
      const month = isoTime(minute * MINUTE_MS)
        .replace('-', '')
        .slice(0, 6)
      this.#replayed.set(month, (this.#replayed.get(month) ?? 0) + spans / minutes.size)
    }
  }

  /** Begins to merge, once the replay has ended. */
  async start(): Promise<void> {
    if (this.#merging !== null || this.#replayed.size === 0) return
    if ((await readBacklog(this.#warehouse.db)).replaySpans > 0) return
    const months = [...this.#replayed].filter(([, spans]) => spans >= WORTH_MERGING.spans)
    this.#replayed.clear()
    if (months.length === 0) return
    this.#merging = this.#merge(months.sort().reverse())
      .catch((error: unknown) => {
        if (!this.#closed) log.warn({ err: error }, 'replaced steps are left for ClickHouse to merge')
      })
      .finally(() => {
        this.#merging = null
      })
  }

  async finish(): Promise<void> {
    await this.#merging
    await this.start()
    await this.#merging
  }

  /** A merge can take minutes. A server goes on with it alone, but the embedded engine would not close before its end. */
  async close(): Promise<void> {
    this.#closed = true
    const { engine } = this.#warehouse
    if (this.#merging === null || engine.shared) return
    await engine.command('SYSTEM STOP MERGES step_rows')
    await this.#merging
    await engine.command('SYSTEM START MERGES step_rows')
  }

  async #merge(months: readonly [month: string, spans: number][]): Promise<void> {
    const { engine } = this.#warehouse
    const partitions = await engine.query<{ id: string; rows: number }>(
      'SELECT _partition_id AS id, count() AS rows FROM step_rows GROUP BY id ORDER BY id DESC',
    )
    for (const [month, spans] of months) {
      const own = partitions.filter(({ id }) => id.startsWith(`${month}-`))
      if (spans < WORTH_MERGING.shareOfRows * own.reduce((total, { rows }) => total + rows, 0)) continue
      for (const { id } of own) {
        if (this.#closed) return
        // Waiting for a cluster's replicas would hold up its other statements.
        await engine.command(`OPTIMIZE TABLE step_rows PARTITION ID '${id}' FINAL SETTINGS alter_sync = 0`)
      }
    }
  }
}
