import { sql } from 'kysely'
import { displayCount } from '../../../text/words.ts'
import { detector } from '../detector.ts'
import { describeRepeats } from '../repeats.ts'

/** About what it costs, in prompt tokens, for the model to write one tool call. */
const TOKENS_TO_ASK = 100
/** Where no result has a size: the most of the agent's cost that one repeat is blamed for. */
const MOST_PER_REPEAT = 0.03

/** The same tool and input again, within the usual number of cycles. */
export const redundantToolCalls = detector({
  kind: 'redundant_tool_calls',
  fix: "Keep each tool's result for the length of the run, and answer a repeated call with a pointer to it.",
  learn: () => null,
  judge: () => ({
    found: sql`NOT found_runaway_loop AND arrayExists(r -> r.1 != '', extra)`,
    wasted: sql`arraySum(extra.6) + greatest(${TOKENS_TO_ASK} * extra_times * input_rate, if(extra_tokens > 0,
      extra_tokens * excess_rate, least(excess_prompt * excess_rate, cost * ${MOST_PER_REPEAT} * extra_times)))`,
  }),
  explain(work) {
    const tokens = Math.round(work.extra.reduce((sum, repeat) => sum + repeat.carried_tokens, 0))
    const carried = tokens > 0 ? ` The copies added about ${displayCount(tokens)} tokens to later prompts.` : ''
    return `It ${describeRepeats(work)}, which the baseline does not.${carried}`
  },
})
