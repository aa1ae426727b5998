import { sql } from 'kysely'
import { divideRounded, formatUsd } from '../../pricing/money.ts'
import type { Usd } from '../../schema/measures.ts'
import { named, over, rowsOf } from '../../schema/rows.ts'
import type { QueryContext } from '../context.ts'
import type { Filter } from '../filters.ts'
import type { Period } from '../period.ts'
import { type PeriodAnswer, periodAnswer, usdOf } from './answer.ts'
import { planRuns, runsOf } from './source.ts'

export interface RunCostsRequest {
  by: 'business_path' | 'route'
  period: Period
  where: Filter[]
  limit: number
}

export interface RunCostRow extends Partial<Record<RunCostsRequest['by'], string | null>> {
  runs: number
  /** Runs with a call whose cost is unknown, and so is missing from these figures. */
  unpriced_runs: number
  cost_usd: Usd
  mean_usd: Usd
  median_usd: Usd
  p95_usd: Usd
}

export interface RunCosts extends PeriodAnswer {
  by: RunCostsRequest['by']
  /** How many rows there are, shown or not. */
  total_rows: number
  rows: RunCostRow[]
}

interface Found {
  label: string
  runs: number
  unpriced_runs: number
  picodollars: string
  /** The two middle values, and the 95th percentile. */
  ranked: [string, string, string]
  total_rows: number
}

const PARTS = {
  business_path: 'arrayJoin(arrayZip(paths, path_costs))',
  route: '(route, arraySum(path_costs))',
}

/** Cost per run, dearest in total first. A path's figures are of what each run spent on that path. */
export async function runCosts(
  context: QueryContext,
  { by, period, where, limit }: RunCostsRequest,
): Promise<RunCosts> {
  const plan = await planRuns(context, period)
  const parts = runsOf(context, plan, ['run_key', 'route', 'paths', 'path_costs', 'unpriced_calls'], {
    where,
    timezone: period.timezone,
  }).select(named({ part: PARTS[by], unpriced: 'unpriced_calls > 0' }))
  const found = await rowsOf<Found>(
    over(context.db, parts)
      .select(
        named({
          label: 'part.1',
          runs: 'count()',
          unpriced_runs: 'sum(unpriced)',
          picodollars: 'toString(sum(toInt128(part.2)))',
          // quantileExact takes the value at floor(level × count), so a level just short of a rank gives the one before.
          ranked: 'arrayMap(toString, quantilesExact(0.49999999999, 0.5, 0.94999999999)(part.2))',
          total_rows: 'count() OVER ()',
        }),
      )
      .groupBy('label')
      .orderBy(sql`sum(toInt128(part.2))`, 'desc')
      .orderBy('label')
      .limit(limit),
  )
  return {
    ...(await periodAnswer(context, period, plan, found.length === 0)),
    by,
    total_rows: found[0]?.total_rows ?? 0,
    rows: found.map(({ label, runs, unpriced_runs, picodollars, ranked: [low, high, p95] }) => ({
      [by]: label || null,
      runs,
      unpriced_runs,
      cost_usd: usdOf(picodollars),
      mean_usd: formatUsd(divideRounded(BigInt(picodollars), BigInt(runs))),
      median_usd: formatUsd(divideRounded(BigInt(low) + BigInt(high), 2n)),
      p95_usd: usdOf(p95),
    })),
  }
}
