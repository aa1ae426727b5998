import { sql } from 'kysely'
import { BYTES_PER_TOKEN, type Work } from '../../../schema/run-features.ts'
import { displayBytes } from '../../../text/units.ts'
import { plural } from '../../../text/words.ts'
import { detector, toolKey } from '../detector.ts'
import { median, upperLimit } from '../statistics.ts'

const LEAST_RATIO = 3
const MIN_RUNS_OF_TOOL = 3
/** The replayed tokens must be this share of the usual prompts. */
const LEAST_SHARE = 0.15
/** Below this share of the result, the later prompts have not kept it. */
const KEPT_SHARE = 0.6
/** A span that sums its cycles does not show when its prompts grew, so the result must explain most of the growth. */
const EXPLAINED_SHARE = 0.5

function sizesOf(runs: readonly Work[], habit: number): { usual: number; most: number } {
  const sizes = runs.map((run) => run.result_bytes).filter((bytes) => bytes > 0)
  const usual = median(sizes)
  const ratios = sizes.map((bytes) => bytes / usual)
  return { usual, most: usual * upperLimit(ratios, LEAST_RATIO, habit) }
}

/** A tool result far above the agent's usual largest, which the later prompts then really carried. */
export const toolResultReplay = detector({
  kind: 'tool_result_replay',
  fix: 'Have the tool return only the fields that are needed, or replace its result with a summary once it is read.',
  learn({ runs, habit }) {
    const [usualOf, mostOf] = [new Map<number, number>(), new Map<number, number>()]
    // A tool that gives the largest result whenever it is used has sizes of its own, however rarely that is.
    for (const tool of new Set(runs.map((run) => run.result_tool))) {
      const largest = runs.filter((run) => run.result_tool === tool)
      const users = runs.filter((run) => run.tools.includes(tool)).length
      if (tool === '' || largest.length < Math.max(users / 2, Math.min(MIN_RUNS_OF_TOOL, runs.length))) continue
      const { usual, most } = sizesOf(largest, habit)
      usualOf.set(toolKey(tool), usual)
      mostOf.set(toolKey(tool), most)
    }
    return { ...sizesOf(runs, habit), usualOf, mostOf }
  },
  judge(usual) {
    const tool = sql`CRC32(result_tool)`
    const normal = usual.keyed(
      tool,
      (learnt) => learnt.usualOf,
      usual((learnt) => learnt.usual),
    )
    const most = sql`greatest(${usual.keyed(tool, (learnt) => learnt.mostOf)}, ${usual((learnt) => learnt.most)})`
    const replayed = sql`(result_bytes - ${normal}) / ${BYTES_PER_TOKEN} * result_cycles`
    return {
      found: sql`result_bytes > ${most} AND ${most} > 0 AND result_cycles >= 2
        AND ${replayed} > ${LEAST_SHARE} * usual_prompt AND excess_prompt > ${KEPT_SHARE} * ${replayed} * if(summed, 0.5, 1)
        AND (NOT summed OR ${replayed} > ${EXPLAINED_SHARE} * excess_prompt)`,
      wasted: sql`least(${replayed} * if(summed, 1, 1.1), excess_prompt) * useful * excess_rate`,
    }
  },
  explain: ({ result_tool, result_bytes, result_cycles }, { usualOf, usual }) =>
    `${result_tool} returned ${displayBytes(result_bytes)} against a usual ${displayBytes(usualOf.get(toolKey(result_tool)) ?? usual)}, ` +
    `and ${plural(result_cycles, 'later prompt')} paid for it.`,
})
