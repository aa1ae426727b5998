import { sql } from 'kysely'
import { displayCount, plural } from '../../../text/words.ts'
import { detector } from '../detector.ts'
import { learnPrompts, usualPromptByCycles } from '../prompts.ts'
import { median, upperLimit } from '../statistics.ts'

const LEAST_RATIO = 1.25
/** Work that the baseline has seldom seen is compared with a guess, so it is given more room. */
const UNFAMILIAR = 1.15
/** A supervisor's prompts must be this far above the usual to count as a knock-on cost. */
const LEAST_KNOCK_ON = 0.03

/** Prompts well above the baseline's for the same work, and beyond their natural spread. */
export const contextBloat = detector({
  kind: 'context_bloat',
  fix: 'Compare the run with its baseline to see which step grew, then trim what is loaded into its prompt.',
  learn({ runs, spread, habit }) {
    const model = learnPrompts(spread)
    const firstsOf = (works: typeof runs): number[] =>
      works.filter((work) => !work.summed).map((work) => work.first_prompt_tokens)
    const limit = (ratios: number[]): number => upperLimit(ratios, LEAST_RATIO, habit)
    const firsts = firstsOf(spread)
    const usualFirst = median(firsts)
    return {
      first: median(firstsOf(runs)),
      firstLimit: limit(firsts.map((tokens) => tokens / usualFirst)),
      shapeLimit: limit(spread.map((work) => work.prompt_tokens / (model.byShape.get(work.shape) ?? -1))),
      otherLimit: UNFAMILIAR * limit(spread.map((work) => work.prompt_tokens / usualPromptByCycles(model, work))),
    }
  },
  judge(usual) {
    const first = usual((learnt) => learnt.first)
    const limit = sql`if(prompt_of_shape > 0, ${usual((learnt) => learnt.shapeLimit)}, ${usual((learnt) => learnt.otherLimit)})`
    const startsLarge = sql`(NOT summed AND ${first} > 0 AND first_prompt_tokens > ${first} * ${usual((learnt) => learnt.firstLimit)})`
    // A loop or a replay explains the growth within a run, but not the size at which it started.
    const explained = sql`(found_runaway_loop OR found_tool_result_replay)`
    const fromStart = sql`(first_prompt_tokens - ${first}) * cycles * useful`
    return {
      found: sql`usual_prompt > 0 AND if(${explained}, ${startsLarge},
        excess_prompt > usual_prompt * (if(${startsLarge}, ${LEAST_RATIO}, ${limit}) - 1))`,
      wasted: sql`if(${explained}, ${fromStart}, excess_prompt) * excess_rate`,
      knockOn: sql`if(supervises AND excess_prompt > ${LEAST_KNOCK_ON} * prompt_of_shape AND prompt_of_shape > 0
        AND NOT (${startsLarge} OR ${explained}), excess_prompt * excess_rate, 0)`,
    }
  },
  explain: ({ prompt_tokens, usual_prompt, cycles }) =>
    `Sent ${displayCount(prompt_tokens)} prompt tokens in ${plural(cycles, 'cycle')}, ` +
    `${(prompt_tokens / usual_prompt).toFixed(2)} times the baseline's ${displayCount(Math.round(usual_prompt))} for such work.`,
})
