import { type Dimension, isTimeDimension } from '../config/dimensions.ts'
import { formatUsd, parseUsd } from '../pricing/money.ts'
import { isoTime } from '../schema/calendar.ts'
import type { Measures, Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import { convertReport, type ExchangeRate } from './currency.ts'
import { dataDays } from './data-days.ts'
import type { Filter } from './filters.ts'
import type { Period } from './period.ts'
import { naming, rowKey } from './report-rows.ts'
import { NO_COST, type Question, sumCost, sumCostAndRuns } from './sum-cost.ts'

export interface CostRequest {
  by: Dimension[]
  where: Filter[]
  period: Period
  limit?: number | undefined
  compare?: boolean | undefined
  currency?: string | undefined
}

/** `cost` is in the currency that was asked for, as an exact decimal. */
type Converted = Measures & { cost?: string }

export type ReportRow = Partial<Record<Dimension, string | null>> & Converted & { previous_cost_usd?: Usd }

export interface CostReport {
  from: string
  to: string
  timezone: string
  unfinished: boolean
  by: Dimension[]
  total: Converted
  rows: ReportRow[]
  /** The rows beyond the limit, as one. */
  other?: Converted
  currency?: string
  exchange_rates?: ExchangeRate[]
  previous?: { from: string; to: string; total: Measures }
  /** Only in an empty answer: the first and last days that do hold data, or `null` when none does. */
  data_days?: { first: string; last: string } | null
}

/** Where the money went: cost by any dimensions, in time order and otherwise dearest first. */
export async function costReport(
  context: QueryContext,
  { by, where, period, limit, compare, currency }: CostRequest,
): Promise<CostReport> {
  const { timezone, unfinished } = period
  const question = { by, where, range: period, timezone }
  const [{ total, rows, runsAddUp }, previous] = await Promise.all([
    // One row more than the limit shows whether anything lies beyond it.
    sumCostAndRuns(context, { ...question, limit: limit === undefined ? undefined : limit + 1 }),
    compare ? sumCostAndRuns(context, { ...question, by: [], range: period.previous }) : undefined,
  ])
  const shown: ReportRow[] = rows.slice(0, limit)
  const report: CostReport = {
    from: isoTime(period.from),
    to: isoTime(period.to),
    timezone,
    unfinished,
    by,
    total,
    rows: shown,
  }

  if (rows.length > shown.length) {
    const rest = restOf(total, shown)
    report.other = runsAddUp ? rest : { ...rest, runs: await runsBeyond(context, question, shown) }
  }
  if (previous !== undefined) {
    report.previous = { from: isoTime(period.previous.from), to: isoTime(period.previous.to), total: previous.total }
    if (by.length > 0 && !by.some(isTimeDimension))
      await addPreviousCosts(context, { ...question, range: period.previous }, report)
  }
  if (currency !== undefined) await convertReport(context, question, report, currency)
  const unit = by.find(isTimeDimension)
  if (unit !== undefined) shown.sort((a, b) => Date.parse(a[unit] ?? '') - Date.parse(b[unit] ?? ''))
  if (total.runs === 0) report.data_days = await dataDays(context, timezone)
  return report
}

async function addPreviousCosts(context: QueryContext, before: Question<Dimension>, report: CostReport): Promise<void> {
  const rows = await sumCost(context, { ...before, where: [...before.where, ...naming(report)] })
  const costs = new Map(rows.map((row) => [rowKey(row, report.by), row.cost_usd]))
  for (const row of report.rows) row.previous_cost_usd = costs.get(rowKey(row, report.by)) ?? '0'
}

function restOf(total: Measures, shown: readonly ReportRow[]): Measures {
  const rest: Record<string, string | number> = {}
  for (const name of Object.keys(NO_COST) as (keyof Measures)[]) {
    const whole = total[name]
    rest[name] =
      typeof whole === 'number'
        ? shown.reduce((left, row) => left - (row[name] as number), whole)
        : formatUsd(shown.reduce((left, row) => left - parseUsd(row[name]), parseUsd(whole)))
  }
  return rest as Measures
}

async function runsBeyond(
  context: QueryContext,
  question: Question<Dimension>,
  shown: readonly ReportRow[],
): Promise<number> {
  const except = { by: question.by, rows: shown }
  return (await sumCostAndRuns(context, { ...question, by: [], except })).total.runs
}
