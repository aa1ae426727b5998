import { type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from 'kysely'
import { within } from '../schema/kysely.ts'
import { COST_PARTS } from '../schema/measures.ts'
import { DISTINCT_RUNS, RUN_SETS, RUNS_OF_STEPS, type Selected, SUMS, USAGE_PARTS_SUM } from '../schema/sums.ts'
import type { QueryContext } from './context.ts'
import { currentOn, readDays } from './days.ts'
import { type Column, dimensionSql, filtersSql, withinReach } from './filters.ts'
import { type CostQuestion, type Needs, type Plan, planSources } from './plan.ts'

/** Its rows have `is_total`, the dimensions as `d0`, `d1`… and the measures. */
export type CostSql = SelectQueryBuilder<Record<string, Record<string, unknown>>, string, Record<string, unknown>>

/** One statement that sums each part of the period from its source; `null` when the period has no data. */
export async function costSql(context: QueryContext, asked: CostQuestion, needs: Needs): Promise<CostSql | null> {
  const question = { ...asked, where: withinReach(context, asked.where) }
  return plannedSql(context, question, await planCost(context, question, needs), needs)
}

export async function planCost({ db }: QueryContext, question: CostQuestion, needs: Needs): Promise<Plan> {
  return planSources(question, await readDays(db, question.range), needs)
}

/** `only` picks the rollup's rows that the answer's rows are summed from. The total is of them all. */
export function plannedSql(
  context: QueryContext,
  question: CostQuestion,
  plan: Plan,
  needs: Needs,
  only?: RawBuilder<SqlBool>,
): CostSql | null {
  const { grains, rolled, stepRanges } = plan
  if (grains === null || rolled.length === 0) {
    if (stepRanges.length === 0) return null
    return fromSteps(context, question, plan, needs).select(finalMeasures(needs, RUNS_OF_STEPS))
  }

  const everyRow = fromRollup(context, question, plan, needs, grains)
  const rollup = only ? everyRow.where(sql<SqlBool>`(source.grain != ${grains.rows.name} OR ${only})`) : everyRow
  const parts =
    stepRanges.length === 0
      ? rollup
      : fromSteps(context, question, plan, needs).select(partMeasures(needs)).unionAll(rollup)
  const keys = [sql.ref('is_total'), ...keysOf(question)]
  return context.db
    .selectFrom(parts.as('source'))
    .select(keys.map((key, index) => key.as(index === 0 ? 'is_total' : `d${index - 1}`)))
    .select(finalMeasures(needs, DISTINCT_RUNS))
    .groupBy(keys) as unknown as CostSql
}

export function keysOf({ by }: CostQuestion): RawBuilder<unknown>[] {
  return by.map((_, index) => sql.ref(`d${index}`))
}

function conditionOf({ where, except, timezone }: CostQuestion): RawBuilder<SqlBool> {
  if (except === undefined) return filtersSql(where, timezone)
  const listed = except.by.map((column) => dimensionSql(column, timezone))
  const shownAs = (column: Column, value: string): string | number =>
    column === 'hour' ? Date.parse(value) / 1000 : value
  const rows = except.rows.map(
    (row) => sql`(${sql.join(except.by.map((column) => shownAs(column, row[column] ?? '')))})`,
  )
  return sql`${filtersSql(where, timezone)} AND (${sql.join(listed)}) NOT IN (${sql.join(rows)})`
}

function summed(needs: Needs): Selected[] {
  return [...SUMS, ...(needs.usageParts ? [USAGE_PARTS_SUM] : [])]
}

function partMeasures(needs: Needs): Selected[] {
  return [...summed(needs), ...(needs.runs ? RUN_SETS : [])]
}

function finalMeasures(needs: Needs, runs: Selected): Selected[] {
  return [...(needs.runs ? [runs] : []), ...summed(needs), sql.raw(COST_PARTS.join(' + ')).as('cost_usd')]
}

/** Grouped, and yet without measures. */
function fromSteps({ db }: QueryContext, question: CostQuestion, plan: Plan, needs: Needs): CostSql {
  const { by, timezone } = question
  const keys = sql.join(keysOf(question))
  // Summing the total by itself is far quicker than merging many groups into it, as WITH ROLLUP would.
  const groups = needs.total ? sql`GROUPING SETS ((${keys}), ())` : keys
  return db
    .selectFrom('billed_steps as source')
    .select(sql`${needs.total ? sql`GROUPING(${keys})` : sql`0`} > 0`.as('is_total'))
    .select(by.map((column, index) => dimensionSql(column, timezone).as(`d${index}`)))
    .where(within(plan.stepRanges))
    .where(conditionOf(question))
    .$if(by.length > 0, (query) => query.groupBy(groups)) as unknown as CostSql
}

/** The rows and their total in one pass, since opening the rollup's parts takes longer than reading them. */
function fromRollup(
  { db }: QueryContext,
  question: CostQuestion,
  plan: Plan,
  needs: Needs,
  { rows, total }: NonNullable<Plan['grains']>,
): CostSql {
  const values = question.by.map((column) => dimensionSql(column, question.timezone))
  const isTotal = rows.name === total.name ? sql`arrayJoin([0, 1])` : sql`source.grain = ${total.name}`
  const keyOf = (value: RawBuilder<unknown>): RawBuilder<unknown> =>
    needs.total ? sql`if(is_total, defaultValueOfArgumentType(${value}), ${value})` : value
  return db
    .selectFrom('daily_rollup as source')
    .select((needs.total ? isTotal : sql`0`).as('is_total'))
    .select(values.map((value, index) => keyOf(value).as(`d${index}`)))
    .select(partMeasures(needs).map(({ alias }) => sql.ref(`source.${alias}`).as(alias as string)))
    .where('source.grain', 'in', needs.total ? [rows.name, total.name] : [rows.name])
    .where(currentOn(plan.rolled))
    .where(conditionOf(question)) as unknown as CostSql
}
