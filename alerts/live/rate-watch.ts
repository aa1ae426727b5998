import type { QueryContext } from '../../queries/context.ts'
import { bucketOf, dayOf, MINUTE_MS } from '../../schema/calendar.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { type Finding, liveSince } from '../finding.ts'
import { normRange, normsOf } from '../history/jumps.ts'
import { currentScans } from '../history/scans.ts'
import { findJump, jumpFinding, jumpId, reachesMinRate } from '../rules/jump.ts'
import { type RateRule, type Tallies, tally, total } from '../rules/rates.ts'
import { unfired } from '../store.ts'
import type { Round } from './changes.ts'

/** Keeps the day's calls by the minute, and counts again only the minutes that have changed. */
export class RateWatch {
  readonly #warehouse: Warehouse
  readonly #rule: RateRule
  #tallies: Tallies = new Map()
  #changedFrom = 0

  constructor(warehouse: Warehouse, rule: RateRule) {
    this.#warehouse = warehouse
    this.#rule = rule
  }

  async look(context: QueryContext, rounds: readonly Round[]): Promise<Finding[]> {
    const { alerts, timezone } = context.settings
    const rule = this.#rule
    const limits = alerts[rule.rule]
    for (const { from } of rounds) this.#changedFrom = Math.min(this.#changedFrom, from)
    if (limits === false || !rounds.some(({ live }) => live)) return []

    // The day turns over only once its last spans are no longer live.
    const since = liveSince(context)
    const dayStart = bucketOf('day', since, timezone).from
    const day = dayOf(since, timezone)
    await this.#recount(context, dayStart)
    const raised = [...this.#tallies]
      .filter(([, buckets]) => total(buckets).bad >= limits.min_count)
      .filter(([, buckets]) =>
        buckets.some((bucket) => bucket.at + MINUTE_MS > since && reachesMinRate(bucket, limits)),
      )
      .map(([subject, buckets]) => ({ id: jumpId(rule, subject, day), subject, buckets }))
    const open = await unfired(context.db, raised)
    if (open.length === 0) return []

    const norms = normsOf(await currentScans(this.#warehouse, alerts, normRange(dayStart)), rule, dayStart)
    return open.flatMap(({ subject, buckets }) => {
      const before = norms.get(subject) ?? total([])
      // A jump may be over by the time that it is seen.
      for (const [last, { at, bad }] of [...buckets.entries()].reverse()) {
        if (at + MINUTE_MS <= since) break
        const jump = bad > 0 && findJump(buckets.slice(0, last + 1), before, limits)
        // Under its own day, or one just after midnight would fire again when the day turns over.
        if (jump) return jumpFinding(rule, subject, dayOf(at, timezone), jump)
      }
      return []
    })
  }

  async #recount({ db, now }: QueryContext, dayStart: number): Promise<void> {
    const from = Math.max(dayStart, this.#changedFrom - (this.#changedFrom % MINUTE_MS))
    // The clocks of senders may be ahead.
    const fresh = await tally(db, this.#rule, { from, to: now + 60 * MINUTE_MS }, MINUTE_MS)
    for (const [subject, buckets] of this.#tallies) {
      const kept = buckets.filter(({ at }) => at >= dayStart && at < from)
      if (kept.length > 0) fresh.set(subject, [...kept, ...(fresh.get(subject) ?? [])])
    }
    this.#tallies = fresh
    this.#changedFrom = now
  }
}
