import { UserError } from '../../config/errors.ts'
import { plural } from '../../text/words.ts'
import type { QueryContext } from '../context.ts'
import { type Found, weeksOf } from '../runs/find.ts'
import { nameRuns } from '../runs/names.ts'
import type { RunStep } from '../runs/steps.ts'
import { learnBaselines } from './baselines.ts'

const SOURCES = {
  history: 'from before its week',
  period: 'from its own week or before',
  pinned: 'that the settings pin',
}

/** The run of median cost in the baseline that `waste` would judge this agent by, in the run's own week. */
export async function typicalRun(
  context: QueryContext,
  found: Found,
  lead: RunStep,
): Promise<{ id: string; description: string }> {
  const member = { business_path: lead.business_path || null, agent: lead.agent || null }
  const week = weeksOf(found, context.settings.timezone)
  const { runs, source, available } = (await learnBaselines(context, week, async () => [member])).of(member)
  const typical = runs.toSorted((a, b) => a.run_cost - b.run_cost)[(runs.length - 1) >> 1]
  if (typical === undefined) {
    throw new UserError(
      `There is too little history for a baseline: ${plural(available, 'run')} like "${found.id}", and it takes ` +
        `${context.settings.waste.min_runs}. Name a second run, or pin one under waste.baselines in the settings.`,
    )
  }
  const { run, session } = (await nameRuns(context.db, [typical], ['session']))(typical)
  if (run === '') throw new UserError("The spans of this run's baseline have expired. Name a second run.")
  return {
    id: (found.kind === 'session' && session) || run,
    description: `The baseline is the run of median cost among ${plural(runs.length, 'run')} ${SOURCES[source]}.`,
  }
}
