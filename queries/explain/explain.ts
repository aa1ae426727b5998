import { type Dimension, isTimeDimension } from '../../config/dimensions.ts'
import { formatUsd, sumBy } from '../../pricing/money.ts'
import { isoTime } from '../../schema/calendar.ts'
import type { QueryContext } from '../context.ts'
import { dataDays } from '../data-days.ts'
import { readDays } from '../days.ts'
import type { Filter } from '../filters.ts'
import type { Period } from '../period.ts'
import { bridgePath } from './bridge.ts'
import { causeOf, type PathChange } from './causes.ts'
import { whole } from './exact.ts'
import { type Line, type Pair, pairBy, readLines, totals } from './lines.ts'
import { type Move, rankMoves } from './movers.ts'
import { countRuns, type RunCounts, runsBehindPaths } from './run-counts.ts'
import { Source } from './source.ts'
import { summarize } from './summary.ts'
import { NO_TIMING, rangeToExplain, timeMoves } from './timing.ts'
import { type Change, DRIVERS, type DriverChange, type Explanation, type Mover, RANKED, type Ranked } from './types.ts'

export interface ExplainRequest {
  period: Period
  /** What to rank movers by. The drivers do not depend on it. */
  by?: Dimension | undefined
  where: readonly Filter[]
  limit?: number | undefined
  /** Also finds the hour at which each move began. */
  hours?: boolean | undefined
}

/** How many movers each ranking has, and how many of any list are given a start day. */
const TOP = 10

/** Why a period's cost differs from that of the period before. */
export async function explain(
  context: QueryContext,
  { period, by = 'business_path', where, limit = 1000, hours = false }: ExplainRequest,
): Promise<Explanation> {
  const { timezone, unfinished, previous } = period
  const source = new Source(context, period, where, await readDays(context.db, rangeToExplain(period)))
  const dimensions = [...new Set([by, ...RANKED])]
  const reading = readLines(source)
  const ranking = Promise.all(
    dimensions.map((each) => rankMoves(source, reading, each, each === by ? Math.max(limit, TOP) : TOP)),
  )
  const dating = ranking.then((lists) =>
    timeMoves(
      source,
      lists.flatMap((moves) => moves.slice(0, TOP)).filter(({ dimension }) => !isTimeDimension(dimension)),
      hours,
    ),
  )
  const [lines, runs, ranked, onsets] = await Promise.all([reading, countRuns(source), ranking, dating])
  const paths = bridgePaths(lines, runs)

  const movesOf = (dimension: Dimension, count: number): Move[] =>
    ranked[dimensions.indexOf(dimension)]?.slice(0, count) ?? []
  const present = (move: Move): Mover => {
    const path = move.dimension === 'business_path' ? paths.get(move.value) : undefined
    const onset = onsets.get(move)
    return {
      [move.dimension]: move.value || null,
      value: move.value || null,
      ...changeOf(move),
      ...(onset?.timing ?? NO_TIMING),
      ...(path && {
        drivers: driversOf([path]).filter(({ change_usd }) => change_usd !== '0'),
        cause: causeOf(path, onset?.around),
      }),
    }
  }
  const cost = totals(lines, (line) => whole(line.cost))
  const unpriced = totals(lines, (line) => whole(line.unpricedCalls))
  const listed = movesOf(by, limit)
  const facts: Omit<Explanation, 'summary'> = {
    from: isoTime(period.from),
    to: isoTime(period.to),
    timezone,
    unfinished,
    previous: { from: isoTime(previous.from), to: isoTime(previous.to) },
    by,
    ...changeOf(cost),
    drivers: driversOf([...paths.values()]),
    movers: listed.map(present),
    rest_change_usd: formatUsd(cost.after - cost.before - sumBy(listed, ({ before, after }) => after - before)),
    rankings: Object.fromEntries(RANKED.map((each) => [each, movesOf(each, TOP).map(present)])) as Record<
      Ranked,
      Mover[]
    >,
    runs: runs.all(''),
    unpriced_calls: { before: Number(unpriced.before), after: Number(unpriced.after) },
  }
  if (paths.size === 0) facts.data_days = await dataDays(context, timezone)
  return { summary: summarize(facts), ...facts }
}

function bridgePaths(lines: Pair<Line[]>, counts: RunCounts): Map<string, PathChange> {
  const paths = pairBy(lines, (line) => line.business_path)
  const behind = runsBehindPaths(paths, counts)
  return new Map(
    [...paths].map(([path, own]) => {
      const runs = behind.get(path) as Pair<number>
      return [path, { lines: own, runs, bridge: bridgePath(own, runs) }]
    }),
  )
}

function changeOf({ before, after }: Pair<bigint>): Change {
  return { before_usd: formatUsd(before), after_usd: formatUsd(after), change_usd: formatUsd(after - before) }
}

function driversOf(paths: PathChange[]): DriverChange[] {
  return DRIVERS.map((driver) => ({ driver, change_usd: formatUsd(sumBy(paths, ({ bridge }) => bridge[driver])) }))
}
