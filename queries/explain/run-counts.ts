import { type RawBuilder, sql } from 'kysely'
import { RUN_SETS } from '../../schema/sums.ts'
import { largest } from './exact.ts'
import type { Line, Pair } from './lines.ts'
import { columnsOf, type Source } from './source.ts'

const SIDES = ['before', 'after'] as const
const LEVELS = ['business_path', 'business_type', 'all'] as const

/** The distinct runs of a path, of a business type, or of `all` (whose value is ''). */
export type RunCounts = Record<(typeof LEVELS)[number], (value: string) => Pair<number>>

export async function countRuns(source: Source): Promise<RunCounts> {
  const plans = LEVELS.map((level) => source.plan(level === 'all' ? [] : [level], { runs: true }))
  // Unless the rollup has the runs of every level, one pass over the steps counts them all.
  const plan = plans.reduce((least, other) => (other.rolled.length < least.rolled.length ? other : least))
  const keyOf = (level: keyof RunCounts): RawBuilder<unknown> =>
    sql`(${level}, ${level === 'all' ? '' : sql`toString(${sql.ref(`source.${level}`)})`})`
  const fromSteps = source
    .steps(plan)
    .map((steps) =>
      steps
        .select([source.isAfter, sql`arrayJoin([${sql.join(LEVELS.map(keyOf))}])`.as('key'), ...RUN_SETS])
        .groupBy(['is_after', 'key']),
    )
  const fromRollup = LEVELS.flatMap((level, index) =>
    source
      .rollup({ ...plan, grains: plans[index]?.grains ?? null })
      .map((rows) => rows.select([source.isAfter, keyOf(level).as('key'), ...columnsOf(['short_runs', 'long_runs'])])),
  )
  const rows = await source
    .union([...fromSteps, ...fromRollup])
    ?.select(['is_after', sql`concat(key.1, ' ', key.2)`.as('name')])
    .select(sql`sum(short_runs) + uniqExactArray(long_runs)`.as('runs'))
    .groupBy(['is_after', 'name'])
    .execute()
  const counts = new Map(rows?.map(({ is_after, name, runs }) => [`${is_after} ${name}`, runs as number]))
  const counter = (level: keyof RunCounts) => (value: string) => ({
    before: counts.get(`0 ${level} ${value}`) ?? 0,
    after: counts.get(`1 ${level} ${value}`) ?? 0,
  })
  return Object.fromEntries(LEVELS.map((level) => [level, counter(level)])) as RunCounts
}

/**
 * For each path, the runs that its cost is expected to follow. A sub-agent that is called in more of the same runs
 * makes more calls per run, not more runs; but paths that runs take instead of each other have runs of their own.
 */
export function runsBehindPaths(
  paths: Map<string, Pair<Line[]>>,
  { business_path: byPath, business_type: byType }: RunCounts,
): Map<string, Pair<number>> {
  const families = new Map<string, string[]>()
  for (const [path, { before, after }] of paths) {
    const type = largest([...before, ...after], (line) => line.calls)?.business_type ?? ''
    const family = families.get(type) ?? []
    family.push(path)
    families.set(type, family)
  }

  const behind = new Map<string, Pair<number>>()
  for (const [type, family] of families) {
    const typeRuns = byType(type)
    const areApart = sharedPart(family.map(byPath), typeRuns) === 0
    const roots = family.map((path) => (areApart ? path : rootOf(path, byPath)))
    const goTogether = sharedPart([...new Set(roots)].map(byPath), typeRuns) >= 0.5 && typeRuns.before > 0
    for (const [index, path] of family.entries()) {
      behind.set(path, goTogether ? typeRuns : byPath(roots[index] as string))
    }
  }
  return behind
}

/** The shortest path that leads to this one and has at least its runs. */
function rootOf(path: string, byPath: RunCounts['business_path']): string {
  const own = byPath(path)
  const ancestors = [...path.matchAll(/ > /g)].map(({ index }) => path.slice(0, index))
  return ancestors.find((ancestor) => SIDES.every((side) => byPath(ancestor)[side] >= own[side])) ?? path
}

/** 0 when no run takes two of the paths, and 1 when all of the runs take the busiest. */
function sharedPart(paths: Pair<number>[], all: Pair<number>): number {
  const parts = SIDES.map((side) => {
    const sum = paths.reduce((soFar, runs) => soFar + runs[side], 0)
    const busiest = paths.reduce((soFar, runs) => Math.max(soFar, runs[side]), 0)
    return sum === busiest ? 0 : (sum - all[side]) / (sum - busiest)
  })
  return Math.max(0, ...parts)
}
