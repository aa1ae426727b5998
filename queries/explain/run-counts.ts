import type { QueryContext } from '../context.ts'
import { sumCostAndRuns } from '../sum-cost.ts'
import { largest } from './exact.ts'
import { both, type Line, type Pair, type Scope } from './lines.ts'

const SIDES = ['before', 'after'] as const
const NO_RUNS = { before: 0, after: 0 }

/** Distinct runs in all, and for each value of a dimension. */
export interface RunCounts {
  total: Pair<number>
  of(value: string): Pair<number>
}

export async function countRuns(
  context: QueryContext,
  scopes: Pair<Scope>,
  dimension: 'business_path' | 'business_type',
): Promise<RunCounts> {
  const answers = await both(scopes, (scope) => sumCostAndRuns(context, { ...scope, by: [dimension] }))
  const counts = new Map<string, Pair<number>>()
  for (const side of SIDES) {
    for (const row of answers[side].rows) {
      const value = row[dimension] ?? ''
      counts.set(value, { ...(counts.get(value) ?? NO_RUNS), [side]: row.runs })
    }
  }
  return {
    total: { before: answers.before.total.runs, after: answers.after.total.runs },
    of: (value) => counts.get(value) ?? NO_RUNS,
  }
}

/**
 * For each path, the runs that its cost is expected to follow. A sub-agent that is called in more of the same runs
 * makes more calls per run, not more runs; but paths that runs take instead of each other have runs of their own.
 */
export function runsBehindPaths(
  paths: Map<string, Pair<Line[]>>,
  byPath: RunCounts,
  byType: RunCounts,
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
    const typeRuns = byType.of(type)
    const areApart = sharedPart(family.map(byPath.of), typeRuns) === 0
    const roots = family.map((path) => (areApart ? path : rootOf(path, byPath)))
    const goTogether = sharedPart([...new Set(roots)].map(byPath.of), typeRuns) >= 0.5 && typeRuns.before > 0
    for (const [index, path] of family.entries()) {
      behind.set(path, goTogether ? typeRuns : byPath.of(roots[index] as string))
    }
  }
  return behind
}

/** The shortest path that leads to this one and has at least its runs. */
function rootOf(path: string, byPath: RunCounts): string {
  const own = byPath.of(path)
  const ancestors = [...path.matchAll(/ > /g)].map(({ index }) => path.slice(0, index))
  return ancestors.find((ancestor) => SIDES.every((side) => byPath.of(ancestor)[side] >= own[side])) ?? path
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
