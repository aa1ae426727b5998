import { collectGarbage } from '../../config/garbage.ts'
import { type Lease, takeLease } from '../../schema/lease.ts'
import { readMark } from '../../schema/state.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Rulebook, Rules } from '../rules.ts'
import { Compactor } from './compactor.ts'
import { Days, type RollUp } from './days.ts'
import { fenced } from './fence.ts'
import { followRules, followsRules } from './follow-rules.ts'
import type { Intake } from './intake.ts'
import { Retention } from './retention.ts'
import { Settler } from './settler.ts'
import { Versions } from './versions.ts'

const RULES_CHECK_MS = 5_000

/** What a worker holds while it writes under one lease and one set of rules. None of it outlives a failure. */
export class Term {
  readonly settler: Settler
  readonly #warehouse: Warehouse
  readonly #lease: Lease
  readonly #rules: Rules
  readonly #days: Days
  readonly #retention: Retention
  readonly #compactor: Compactor
  /** The rollup that is running beside the rounds. */
  #rollup: Promise<void> | null = null
  #rollupFailure: unknown = null
  #rulesCheckedAt = Date.now()

  private constructor(
    warehouse: Warehouse,
    lease: Lease,
    rules: Rules,
    versions: Versions,
    days: Days,
    intake: Intake,
    compactor: Compactor,
  ) {
    this.#warehouse = warehouse
    this.#lease = lease
    this.#rules = rules
    this.#days = days
    this.#compactor = compactor
    this.settler = new Settler(warehouse, rules, versions, days, compactor)
    this.#retention = new Retention(warehouse, rules.settings, days, intake)
  }

  /** `null` while another worker has the lease. */
  static async begin(open: Warehouse, rulebook: Rulebook, intake: Intake): Promise<Term | null> {
    const above = open.engine.shared ? await readMark(open, 'epoch') : 0
    const lease = await takeLease(open.engine, 'worker', { above })
    if (lease === null) return null
    try {
      // Only now, or rules that the last holder has already replaced could be applied again.
      if (open.engine.shared) await rulebook.refresh()
      const rules = rulebook.current
      const warehouse = fenced(open, lease)
      const versions = new Versions(warehouse, lease.term)
      await followRules(warehouse, rules)
      const days = await Days.load(warehouse, versions, rules.settings.timezone)
      // Unfenced: a merge changes no answer, and must be stoppable when the lease is lost.
      return new Term(warehouse, lease, rules, versions, days, intake, new Compactor(open))
    } catch (error) {
      await lease.release()
      throw error
    }
  }

  /** Whether it can go on under these rules. Throws if the lease is lost or a rollup has failed. */
  async holdsFor(rules: Rules): Promise<boolean> {
    await this.#lease.check()
    if (this.#rollupFailure !== null) throw this.#rollupFailure
    if (rules !== this.#rules) return false
    if (!this.#warehouse.engine.shared || Date.now() - this.#rulesCheckedAt < RULES_CHECK_MS) return true
    // A predecessor that was paused may have put its own rules on record since.
    this.#rulesCheckedAt = Date.now()
    return followsRules(this.#warehouse, rules)
  }

  /** Call it between rounds, once they are stored. */
  async startRollup(pace: 'idle' | 'busy', onEnd: () => void): Promise<void> {
    await this.#compactor.start()
    if (this.#rollup !== null) return
    const rollUp = (await this.#retention.nextRollup()) ?? (await this.#nextRollup(pace))
    if (rollUp === null) return
    this.#rollup = rollUp(false)
      .catch((error: unknown) => {
        this.#rollupFailure = error
      })
      .finally(() => {
        this.#rollup = null
        onEnd()
      })
  }

  /** Rolls up every stale day, expires what is due, and merges what was replayed. Only `end` may follow. */
  async tidy(): Promise<void> {
    await this.settler.stored()
    await this.settler.close()
    await this.#rollup
    if (this.#rollupFailure !== null) throw this.#rollupFailure
    await this.#retention.finish()
    await this.#compactor.start()
    await this.#rollUpAll()
    await this.#compactor.finish()
  }

  async end(): Promise<void> {
    await this.#rollup
    await Promise.all([this.#retention.close(), this.settler.close(), this.#compactor.close()])
    await this.#lease.release()
  }

  async #rollUpAll(): Promise<void> {
    let rollUp = await this.#nextRollup('finishing')
    if (rollUp === null) return
    collectGarbage()
    for (; rollUp !== null; rollUp = await this.#nextRollup('finishing')) await rollUp(true)
    if (!this.#warehouse.engine.shared) await this.#days.dropReplaced(0)
  }

  async #nextRollup(pace: 'idle' | 'busy' | 'finishing'): Promise<RollUp | null> {
    const due = this.#days.due(pace)
    return due.length === 0 ? null : this.#days.beginRollup(due)
  }
}
