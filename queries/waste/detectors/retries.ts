import { sql } from 'kysely'
import { plural } from '../../../text/words.ts'
import { detector } from '../detector.ts'
import { quantile } from '../statistics.ts'

/** Billed attempts that failed or were cut short, and were made again. No other detector sees their cost. */
export const retries = detector({
  kind: 'retries',
  fix: 'Fix what makes attempts fail: raise the output limit, ask for structured output, or lengthen the timeout.',
  learn: ({ runs, habit }) => ({
    usual: quantile(
      runs.map((run) => run.discarded),
      1 - habit,
    ),
  }),
  judge(usual) {
    const normal = usual((learnt) => learnt.usual)
    return { found: sql`discarded > ${normal}`, wasted: sql`discarded_cost * (1 - ${normal} / discarded)` }
  },
  explain: ({ discarded }, { usual }) =>
    `Paid for ${plural(discarded, 'attempt')} that it threw away and made again, against ${usual || 'none'} in the baseline.`,
})
