import { type RawBuilder, sql } from 'kysely'
import { groupBy } from '../../config/multimap.ts'
import type { Work } from '../../schema/run-features.ts'
import type { UsualSql } from './detector.ts'
import { median } from './statistics.ts'

/** The prompt tokens that an agent usually spends on a piece of work. */
export interface PromptModel {
  /** For the shapes of work that the baseline has often. */
  byShape: Map<number, number>
  /** For the others: the usual total, scaled by a power of the ratio of cycles. */
  tokens: number
  cycles: number
  powerBelow: number
  powerAbove: number
  readsPerCycle: number
}

const MIN_RUNS_OF_SHAPE = 6
/** From prompts of one size to prompts that are nothing but the history of the run. */
const POWERS = [1, 1.2, 1.4, 1.6, 1.8, 2]

export function learnPrompts(runs: readonly Work[]): PromptModel {
  const shapes = [...groupBy(runs, (run) => run.shape)]
  const common = shapes.filter(([, alike]) => alike.length >= Math.min(MIN_RUNS_OF_SHAPE, runs.length))

  const cycles = Math.max(1, median(runs.map((run) => run.cycles)))
  const tokens = median(runs.filter((run) => Math.max(1, run.cycles) === cycles).map((run) => run.prompt_tokens))
  const others = runs.filter((run) => run.cycles !== cycles && run.prompt_tokens > 0)
  const misfit = (power: number): number =>
    median(others.map((run) => Math.abs(Math.log(run.prompt_tokens / tokens / (run.cycles / cycles) ** power))))
  const misfits = POWERS.map(misfit)
  const fitted = others.length < MIN_RUNS_OF_SHAPE ? undefined : POWERS[misfits.indexOf(Math.min(...misfits))]
  return {
    byShape: new Map(common.map(([shape, alike]) => [shape, median(alike.map((run) => run.prompt_tokens))])),
    tokens,
    cycles,
    // With nothing to fit, the guess that expects the most.
    powerBelow: fitted ?? 1,
    powerAbove: fitted ?? 2,
    readsPerCycle: median(runs.map((run) => run.cache_read_tokens / Math.max(1, run.cycles))),
  }
}

export function usualPromptByCycles(model: PromptModel, { cycles }: Work): number {
  return model.tokens * (cycles / model.cycles) ** (cycles > model.cycles ? model.powerAbove : model.powerBelow)
}

/** `usual_prompt`, how far a run is above it apart from its repeats, and what one token too many cost. */
export function promptColumns(usual: UsualSql<PromptModel>): Record<string, RawBuilder<unknown>> {
  const cycles = usual((model) => model.cycles)
  const power = sql`if(cycles > ${cycles}, ${usual((model) => model.powerAbove)}, ${usual((model) => model.powerBelow)})`
  const cachedExcess = sql`cache_read_tokens - ${usual((model) => model.readsPerCycle)} * cycles`
  return {
    prompt_of_shape: usual.keyed(sql`shape`, (model) => model.byShape),
    usual_prompt: sql`if(prompt_of_shape > 0, prompt_of_shape, ${usual((model) => model.tokens)} * pow(cycles / ${cycles}, ${power}))`,
    excess_prompt: sql`prompt_tokens - usual_prompt - extra_tokens`,
    excess_rate: sql`input_rate * (1 - clamp((${cachedExcess}) / greatest(prompt_tokens - usual_prompt, 1), 0, 1)
      * clamp(cache_savings / greatest(input_rate * cache_read_tokens, 1), 0, 1))`,
  }
}
