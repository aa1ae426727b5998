import type { QueryContext } from '../../queries/context.ts'
import { type Finding, liveSince } from '../finding.ts'
import { liveCrossings, noneIfUnanswerable } from '../rules/budget.ts'
import { dailySpend } from '../rules/daily-spend.ts'
import { unfired } from '../store.ts'
import type { Round } from './changes.ts'

/** Budgets and daily spend. What history had reached without the live spans does not fire. */
export async function watchSpend(context: QueryContext, rounds: readonly Round[]): Promise<Finding[]> {
  if (!rounds.some(({ live }) => live)) return []
  const since = liveSince(context)
  const spikes = await unfired(context.db, await dailySpend(context, { from: since, to: context.now + 1 }))
  const earlier = spikes.length > 0 ? await dailySpend(context, { from: since, to: since }) : []
  const history = new Set(earlier.map(({ id }) => id))
  let findings = spikes.filter(({ id }) => !history.has(id)).map((spike) => ({ ...spike, at_ms: context.now }))
  for (const budget of context.settings.budgets) {
    findings = findings.concat(await liveCrossings(context, budget).catch(noneIfUnanswerable))
  }
  return findings
}
