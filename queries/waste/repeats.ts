import { type RawBuilder, sql } from 'kysely'
import { groupBy } from '../../config/multimap.ts'
import type { Work } from '../../schema/run-features.ts'
import { plural } from '../../text/words.ts'
import { type Judged, type Lesson, toolKey, type UsualSql } from './detector.ts'
import { median, quantile } from './statistics.ts'

/** What an agent repeats as a matter of course, such as a status that it polls, and how many cycles it takes. */
export interface Habits {
  /** By tool: the usual number of repeats, and the most that is still normal. */
  usual: Map<number, number>
  most: Map<number, number>
  fewCycles: number
  /** Cycles apart from those of habits: for any work, and by the set of tools that it used. */
  cycles: number
  usualCycles: Map<number, number>
  mostCycles: Map<number, number>
}

const LIST = new Intl.ListFormat('en')
/** With fewer, the most repeats that were seen say little of the most that there can be. */
const RUNS_TO_KNOW_HABIT = 20
const REPEATS_OF_RARE_HABIT = 10

export function learnHabits({ runs, habit }: Lesson): Habits {
  const [usual, most] = [new Map<number, number>(), new Map<number, number>()]
  const repeats = runs.flatMap((run) => run.repeats)
  for (const tool of new Set(repeats.map((repeat) => repeat.tool))) {
    const times = repeats.filter((repeat) => repeat.tool === tool).map((repeat) => repeat.times)
    // Among the runs that use the tool, so that an optional step which always polls is a habit too.
    const users = runs.filter((run) => run.tools.includes(tool)).length || runs.length
    if (times.length < habit * users) continue
    const high = quantile(times, 1 - habit / 2)
    usual.set(toolKey(tool), median(times))
    const fence = high + 2 * (high - median(times)) + 1
    most.set(toolKey(tool), times.length < RUNS_TO_KNOW_HABIT ? Math.max(fence + high, REPEATS_OF_RARE_HABIT) : fence)
  }

  const clean = runs.filter((run) => run.repeats.every(({ tool, times }) => times <= (most.get(toolKey(tool)) ?? 0)))
  const cyclesOf = (run: Work): number =>
    Math.max(
      1,
      run.repeats.reduce((left, { tool, times }) => (tool === '' ? left : left - times), run.cycles),
    )
  const byTools = [...groupBy(clean, (run) => toolKey(run.tools.join()))]
  return {
    usual,
    most,
    fewCycles: quantile(
      runs.map((run) => run.cycles),
      0.02,
    ),
    cycles: median(clean.map(cyclesOf)),
    usualCycles: new Map(byTools.map(([tools, alike]) => [tools, median(alike.map(cyclesOf))])),
    mostCycles: new Map(byTools.map(([tools, alike]) => [tools, Math.max(...alike.map(cyclesOf))])),
  }
}

/** `extra`: the repeats that no habit explains. */
export function extraColumn(usual: UsualSql<Habits>): Record<string, RawBuilder<unknown>> {
  const tool = sql`CRC32(r.1)`
  const shares = sql`arrayMap(r -> if(r.2 > ${usual.keyed(tool, (habits) => habits.most)},
    1 - ${usual.keyed(tool, (habits) => habits.usual)} / r.2, 0), repeats)`
  return {
    extra: sql`arrayFilter(r -> r.2 > 0,
      arrayMap((r, share) -> (r.1, r.2 * share, r.3 * share, r.4 * share, r.5 * share, r.6 * share), repeats, ${shares}))`,
  }
}

/** The sums of `extra`, `idle_cycles`, and `useful`: the share of the cycles that were not idle. */
export function cycleColumns(usual: UsualSql<Habits>): Record<string, RawBuilder<unknown>> {
  const beyond = (pick: (habits: Habits) => Map<number, number>): RawBuilder<number> =>
    sql`cycles - (arraySum(r -> r.2 * (r.1 != ''), repeats) - arraySum(r -> r.2 * (r.1 != ''), extra))
      - ${usual.keyed(
        sql`CRC32(arrayStringConcat(tools, ','))`,
        pick,
        usual((habits) => habits.cycles),
      )}`
  return {
    extra_times: sql`arraySum(extra.2)`,
    extra_tokens: sql`arraySum(extra.5)`,
    // The cycles that only repeated. Where none can be seen to, those beyond what the baseline needs for such tools.
    idle_cycles: sql`greatest(0, multiIf(extra_times = 0, 0, summed, ${beyond((habits) => habits.usualCycles)},
      arraySum(extra.3) > 0.99, least(arraySum(extra.3), cycles - ${usual((habits) => habits.fewCycles)}),
      least(extra_times, ${beyond((habits) => habits.mostCycles)})))`,
    useful: sql`1 - idle_cycles / greatest(cycles, 1)`,
  }
}

/** "ran get_order 2 more times on the same input", and so on for each repeat. */
export function describeRepeats({ extra }: Judged): string {
  const phrases = extra.map(({ tool, times }) => {
    const often = plural(Math.round(times), 'more time')
    return tool === '' ? `sent the same prompt ${often}` : `ran ${tool} ${often} on the same input`
  })
  return LIST.format(phrases.length > 3 ? [...phrases.slice(0, 3), 'repeated others'] : phrases)
}
