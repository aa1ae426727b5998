import { sql } from 'kysely'
import { isoTime, wallClock } from '../schema/calendar.ts'
import { COST_PARTS, COUNT_MEASURES, type Measures, type Sums } from '../schema/measures.ts'
import type { UsageCounts } from '../schema/tables.ts'
import type { QueryContext } from './context.ts'
import { type CostSql, costSql, keysOf, planCost, plannedSql } from './cost-sql.ts'
import { type Column, withinReach } from './filters.ts'
import type { CostQuestion, Needs } from './plan.ts'
import { findShortlist } from './shortlist.ts'

/** A missing label is `null`. */
export type CostRow<By extends Column, Values = Sums> = Record<By, string | null> & Values

export interface Question<By extends Column> extends CostQuestion {
  by: readonly By[]
  /** Keeps only the dearest rows. */
  limit?: number | undefined
}

export interface RunsAnswer<By extends Column> {
  total: Measures
  rows: CostRow<By, Measures>[]
  /** With a limit: no run is in two rows, shown or not. */
  runsAddUp: boolean
}

const SUM_NAMES = [...COUNT_MEASURES, ...COST_PARTS, 'cost_usd', 'cache_savings_usd'] as const

export const NO_COST = Object.fromEntries(
  ['runs', ...SUM_NAMES].map((name) => [name, name.endsWith('_usd') ? '0' : 0]),
) as Measures

/** Sums by any columns, dearest first. Without distinct runs, many more questions fit the rollup. */
export async function sumCost<By extends Column>(
  context: QueryContext,
  question: Question<By>,
): Promise<CostRow<By>[]> {
  return (await dearest(context, question, {})).map(presenter<CostRow<By>>(question, {}))
}

/** `sumCost` with distinct runs, and a total from the same statement, so that they agree while spans keep arriving. */
export async function sumCostAndRuns<By extends Column>(
  context: QueryContext,
  question: Question<By>,
): Promise<RunsAnswer<By>> {
  const needs = { runs: true, total: question.by.length > 0 }
  const [total, ...rows] = await dearest(context, question, needs)
  return {
    total: total === undefined ? NO_COST : presenter<Measures>({ ...question, by: [] }, needs)(total),
    rows: rows.map(presenter<CostRow<By, Measures>>(question, needs)),
    runsAddUp: total?.runs_of_rows === total?.runs,
  }
}

/** `sumCost` with the counts that have rates of their own, streamed in the order of the columns. */
export async function* streamCost<By extends Column>(
  context: QueryContext,
  question: Question<By>,
): AsyncIterable<CostRow<By, Sums & { usage_parts: UsageCounts }>> {
  const needs = { usageParts: true }
  const query = await costSql(context, question, needs)
  if (query === null) return
  const present = presenter<CostRow<By, Sums & { usage_parts: UsageCounts }>>(question, needs)
  for await (const row of byKeys(query, question).stream()) yield present(row)
}

/** The total, when it is needed, comes first. */
async function dearest(
  context: QueryContext,
  asked: Question<Column>,
  needs: Needs,
): Promise<Record<string, unknown>[]> {
  const { limit } = asked
  const question = { ...asked, where: withinReach(context, asked.where) }
  const plan = await planCost(context, question, needs)
  const shortlist = limit === undefined ? null : await findShortlist(context.db, question, plan, limit)
  const query = plannedSql(context, question, plan, needs, shortlist?.matches)
  if (query === null) return []
  const ranked = byKeys(query.orderBy('is_total', 'desc').orderBy('cost_usd', 'desc'), question)
  if (limit === undefined) return ranked.execute()
  if (!needs.total) return ranked.limit(limit).execute()
  return ranked
    .select((shortlist ? sql.val(shortlist.runs) : sql`sum(runs) OVER () - runs`).as('runs_of_rows'))
    .limit(limit + 1)
    .execute()
}

function byKeys(query: CostSql, question: CostQuestion): CostSql {
  return keysOf(question).reduce((ordered, key) => ordered.orderBy(key), query)
}

function presenter<Row>({ by, timezone }: CostQuestion, needs: Needs): (row: Record<string, unknown>) => Row {
  const keys = by.map((column, index) => ({ column, key: `d${index}` }))
  const measures = [...(needs.runs ? ['runs'] : []), ...SUM_NAMES, ...(needs.usageParts ? ['usage_parts'] : [])]
  return (row: Record<string, unknown>): Row => {
    const presented: Record<string, unknown> = {}
    for (const { column, key } of keys) {
      presented[column] = column === 'hour' ? localTime(row[key] as string, timezone) : row[key] || null
    }
    for (const measure of measures) presented[measure] = row[measure]
    return presented as Row
  }
}

function localTime(utcTime: string, timezone: string): string {
  const epochMs = Date.parse(utcTime)
  const wall = wallClock(epochMs, timezone)
  const minutes = (wall.valueOf() - epochMs) / 60_000
  if (minutes === 0) return isoTime(epochMs)
  const offset = wall.startOf('day').add(Math.abs(minutes), 'minute').format('HH:mm')
  return `${wall.format('YYYY-MM-DDTHH:mm:ss')}${minutes < 0 ? '-' : '+'}${offset}`
}
