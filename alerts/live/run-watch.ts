import type { QueryContext } from '../../queries/context.ts'
import { DAY_MS, MINUTE_MS } from '../../schema/calendar.ts'
import { type Finding, liveSince } from '../finding.ts'
import { findSuspects, judgeRuns, runChecks, type Suspect } from '../rules/runs.ts'
import type { Round } from './changes.ts'

/** How long a quiet run's missing parent is waited for. */
const PARENT_PATIENCE_MS = 2 * MINUTE_MS

export class RunWatch {
  /** The runs with a provisional verdict, and when each stops waiting. */
  readonly #waiting = new Map<string, Suspect & { until: number }>()

  async look(context: QueryContext, rounds: readonly Round[]): Promise<Finding[]> {
    const { db, now } = context
    const checks = runChecks(context.settings.alerts)
    if (checks.length === 0) return []
    const live = rounds.filter((round) => round.live)
    const changed = live[0]
      ? await findSuspects(db, checks, {
          range: { from: live.reduce((first, { from }) => Math.min(first, from), now), to: now + DAY_MS },
          fromVersion: live[0].version,
          endedSince: liveSince(context),
        })
      : []
    const overdue = [...this.#waiting.values()].filter(({ until }) => until <= now)
    for (const { id } of overdue) this.#waiting.delete(id)

    const suspects = new Map<string, Suspect>()
    for (const suspect of [...overdue, ...changed]) {
      const { from, to } = suspects.get(suspect.id) ?? suspect
      suspects.set(suspect.id, { ...suspect, from: Math.min(from, suspect.from), to: Math.max(to, suspect.to) })
    }
    const growing = new Set(changed.map(({ id }) => id))
    return (await judgeRuns(db, checks, [...suspects.values()])).flatMap(({ finding, provisional }) => {
      if (!provisional || !growing.has(finding.run)) return finding
      this.#waiting.set(finding.run, { ...(suspects.get(finding.run) as Suspect), until: now + PARENT_PATIENCE_MS })
      return []
    })
  }
}
