import { type RawBuilder, sql } from 'kysely'
import { plural } from '../../text/words.ts'
import { type Judged, type Lesson, toolKey, type UsualSql } from './detector.ts'
import { median, quantile } from './statistics.ts'

/** What an agent repeats as a matter of course, such as a status that it polls, and how many cycles it takes. */
export interface Habits {
  /** By tool: the usual number of repeats, and the most that is still normal. */
  usual: Map<number, number>
  most: Map<number, number>
  fewCycles: number
  usualCycles: number
  manyCycles: number
}

const MIN_RUNS_OF_HABIT = 3

export function learnHabits({ runs, habit }: Lesson): Habits {
  const [usual, most] = [new Map<number, number>(), new Map<number, number>()]
  const repeats = runs.flatMap((run) => run.repeats)
  for (const tool of new Set(repeats.map((repeat) => repeat.tool))) {
    const times = repeats.filter((repeat) => repeat.tool === tool).map((repeat) => repeat.times)
    // Among the runs that use the tool, so that an optional step which always polls is a habit too.
    const users = runs.filter((run) => run.tools.includes(tool)).length || runs.length
    if (times.length < Math.max(Math.min(MIN_RUNS_OF_HABIT, runs.length), habit * users)) continue
    const high = quantile(times, 1 - habit / 2)
    usual.set(toolKey(tool), median(times))
    most.set(toolKey(tool), high + 2 * (high - median(times)) + (times.length < 20 ? high : 0) + 1)
  }
  const cycles = runs.map((run) => run.cycles)
  return {
    usual,
    most,
    fewCycles: quantile(cycles, 0.05),
    usualCycles: median(cycles),
    manyCycles: quantile(cycles, 1 - habit),
  }
}

/** `extra` with its sums, `idle_cycles`, and `useful`: the share of the cycles that were not idle. */
export function repeatColumns(usual: UsualSql<Habits>): Record<string, RawBuilder<unknown>> {
  const tool = sql`CRC32(r.1)`
  const shares = sql`arrayMap(r -> if(r.2 > ${usual.keyed(tool, (habits) => habits.most)},
    1 - ${usual.keyed(tool, (habits) => habits.usual)} / r.2, 0), repeats)`
  return {
    extra: sql`arrayFilter(r -> r.2 > 0,
      arrayMap((r, share) -> (r.1, r.2 * share, r.3 * share, r.4 * share, r.5 * share, r.6 * share), repeats, ${shares}))`,
    usual_cycles: usual((habits) => habits.usualCycles),
    few_cycles: usual((habits) => habits.fewCycles),
    many_cycles: usual((habits) => habits.manyCycles),
  }
}

export const REPEAT_SUMS = {
  extra_times: sql`arraySum(extra.2)`,
  extra_tokens: sql`arraySum(extra.5)`,
  // Cycles that only repeated; or, where that cannot be seen, the cycles beyond the usual of a run that repeats.
  idle_cycles: sql`multiIf(extra_times = 0, 0, summed, greatest(cycles - usual_cycles, 0),
    arraySum(extra.3) > 0.99, clamp(cycles - few_cycles, 0, arraySum(extra.3)),
    cycles > many_cycles, least(cycles - usual_cycles, extra_times), 0)`,
  useful: sql`1 - idle_cycles / greatest(cycles, 1)`,
}

/** "ran get_order 2 more times on the same input", and so on for each repeat. */
export function describeRepeats({ extra }: Judged): string {
  const phrases = extra.map(({ tool, times }) => {
    const often = plural(Math.round(times), 'more time')
    return tool === '' ? `sent the same prompt ${often}` : `ran ${tool} ${often} on the same input`
  })
  return new Intl.ListFormat('en').format(phrases.length > 3 ? [...phrases.slice(0, 3), 'repeated others'] : phrases)
}
