import { sql } from 'kysely'
import { isoTime } from '../../schema/calendar.ts'
import type { Usd } from '../../schema/measures.ts'
import { named, over, type Rows, rowsOf } from '../../schema/rows.ts'
import { RUN_COLUMNS } from '../../schema/run-features.ts'
import type { QueryContext } from '../context.ts'
import type { Filter } from '../filters.ts'
import type { Period } from '../period.ts'
import { type PeriodAnswer, periodAnswer, usdOf } from './answer.ts'
import { nameRuns, PLACE, type RunName, type RunPlace } from './names.ts'
import { planRuns, runsOf } from './source.ts'

const SORT_COLUMNS = { cost: 'cost', steps: 'steps', duration: 'duration_ms', errors: 'errors', start: 'start_time' }
export type RunSort = keyof typeof SORT_COLUMNS

export interface RunsRequest {
  period: Period
  where: Filter[]
  group: 'run' | 'session'
  sort: RunSort
  order: 'asc' | 'desc'
  /** The least that a row must have. Cost is in picodollars. */
  least: Partial<Record<'cost' | 'steps' | 'duration_ms' | 'errors', bigint | number | undefined>>
  limit: number
  offset: number
}

/** A run, or a session with the id and labels of its first run. */
export interface RunRow extends RunName {
  start_time: string
  duration_ms: number
  runs: number
  steps: number
  errors: number
  calls: number
  unpriced_calls: number
  cost_usd: Usd
}

export interface RunList extends PeriodAnswer {
  group: RunsRequest['group']
  /** Of every row that matches, shown or not. */
  total: { rows: number; runs: number; unpriced_calls: number; cost_usd: Usd }
  runs: RunRow[]
}

type Found = RunPlace & Omit<RunRow, keyof RunName | 'start_time' | 'cost_usd'> & { picodollars: string }

const COUNTS = ['runs', 'steps', 'errors', 'calls', 'unpriced_calls']
const BOUNDED = sql`SETTINGS max_bytes_before_external_group_by = 300000000`

export async function listRuns(context: QueryContext, request: RunsRequest): Promise<RunList> {
  const { db } = context
  const { period, where, group, sort, order, least, limit, offset } = request
  const plan = await planRuns(context, period)
  const runs = runsOf(context, plan, RUN_COLUMNS, { where, timezone: period.timezone })
    .selectAll()
    .select(named({ cost: 'arraySum(path_costs)', runs: '1' }))
  const matching = Object.entries(least).reduce(
    (rows, [column, value]) => (value ? rows.where(column, '>=', value) : rows),
    over(db, group === 'session' ? sessionsOf(over(db, runs)) : runs),
  )
  const [found, [total]] = await Promise.all([
    rowsOf<Found>(
      matching
        .select([...PLACE, 'duration_ms', ...COUNTS])
        .select(named({ picodollars: 'toString(cost)' }))
        .orderBy(SORT_COLUMNS[sort], order)
        .orderBy('run_key')
        .limit(limit)
        .offset(offset)
        .modifyEnd(BOUNDED),
    ),
    rowsOf<{ all_rows: number; all_runs: number; unpriced: number; picodollars: string }>(
      matching
        .select(named({ all_rows: 'count()', all_runs: 'sum(runs)', unpriced: 'sum(unpriced_calls)' }))
        .select(named({ picodollars: 'toString(sum(toInt128(cost)))' }))
        .modifyEnd(BOUNDED),
    ),
  ])
  const { all_rows = 0, all_runs = 0, unpriced = 0, picodollars = '0' } = total ?? {}
  const nameOf = await nameRuns(db, found, ['session', 'tenant', 'business_type', 'route'])
  return {
    ...(await periodAnswer(context, period, plan, all_rows === 0)),
    group,
    total: { rows: all_rows, runs: all_runs, unpriced_calls: unpriced, cost_usd: usdOf(picodollars) },
    runs: found.map((row) => present(row, nameOf(row))),
  }
}

/** A run without a session stands alone. */
function sessionsOf(runs: Rows): Rows {
  const began = 'toUnixTimestamp64Milli(source.start_time)'
  return runs
    .select(
      named({
        run_key: `toUInt64(min(bitShiftLeft(toUInt128(${began}), 64) + source.run_key))`,
        start_time: 'min(source.start_time)',
        duration_ms: `max(${began} + toInt64(source.duration_ms)) - min(${began})`,
        ...Object.fromEntries(['cost', ...COUNTS].map((name) => [name, `sum(source.${name})`])),
      }),
    )
    .groupBy(sql`if(source.session_key = 0, source.run_key, source.session_key)`)
}

function present({ key: _, start_ms, picodollars, ...figures }: Found, name: RunName): RunRow {
  return { ...name, start_time: isoTime(start_ms), ...figures, cost_usd: usdOf(picodollars) }
}
