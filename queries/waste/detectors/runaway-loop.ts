import { sql } from 'kysely'
import { plural } from '../../../text/words.ts'
import { detector } from '../detector.ts'
import { describeRepeats } from '../repeats.ts'
import { median } from '../statistics.ts'

/** More cycles than the baseline, spent on tool calls or prompts that the agent had made before. */
export const runawayLoop = detector({
  kind: 'runaway_loop',
  fix: 'Cap the cycles of this agent, and stop it when it repeats a call. Say in its prompt when the work is done.',
  learn: ({ runs }) => ({ cost: median(runs.map((run) => run.cost)) }),
  judge(usual) {
    const even = sql`cost * (1 - useful)`
    const seen = sql`arraySum(extra.4) * idle_cycles / arraySum(extra.3) + extra_tokens * excess_rate + arraySum(extra.6)`
    return {
      found: sql`idle_cycles > 0`,
      // Where the idle cycles cannot be picked out: the cost above the usual, held near their even share.
      wasted: sql`if(arraySum(extra.3) > 0.99, ${seen}, clamp(cost - ${usual((learnt) => learnt.cost)}, ${even} / 2, ${even} * 1.5))`,
    }
  },
  explain: (work) =>
    `Took ${plural(work.cycles, 'cycle')} where the baseline needs ${Math.round(work.cycles - work.idle_cycles)}, and ${describeRepeats(work)}.`,
})
