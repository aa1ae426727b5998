import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { QueryContext } from '../../queries/context.ts'
import { currentOn, readDays } from '../../queries/days.ts'
import { type Column, dimensionSql } from '../../queries/filters.ts'
import { planSources } from '../../queries/plan.ts'
import { DAY_MS, dayOf } from '../../schema/calendar.ts'
import { FULL_GRAIN } from '../../schema/grains.ts'
import { type Database, within } from '../../schema/kysely.ts'
import { COST_PARTS, COUNT_MEASURES } from '../../schema/measures.ts'
import { from, over, type Rows, rowsOf } from '../../schema/rows.ts'
import type { Selected } from '../../schema/sums.ts'
import type { UsageCounts } from '../../schema/tables.ts'
import type { Basis, Part } from './basis.ts'

/** The labels that a closed statement keeps, and so can be grouped by. */
export const KEPT_LABELS = [
  'tenant',
  'day',
  'business_type',
  'business_path',
  'agent',
  'step',
  'model',
  'provider',
  'service',
  'environment',
] as const satisfies readonly Column[]

export const PRICE_COLUMNS = ['price_status', 'price_id', 'tool_price_id'] as const satisfies readonly Column[]

const KEPT: readonly Column[] = [...KEPT_LABELS, ...PRICE_COLUMNS]
const MEASURES = [...COUNT_MEASURES, ...COST_PARTS]

/** The embedded engine shares this process's memory, so it spills to disk early, and reads each spill back in small pieces. */
const IN_LITTLE_MEMORY = sql.raw(`SETTINGS max_threads = 1, max_block_size = 4096,
  max_bytes_before_external_group_by = 180000000, max_bytes_ratio_before_external_group_by = 0,
  max_bytes_before_external_sort = 80000000, max_bytes_ratio_before_external_sort = 0,
  prefer_external_sort_block_bytes = 250000, temporary_files_buffer_size = 65536, min_insert_block_size_bytes = 30000000`)

export interface Usage {
  /** The position of its part in the basis. */
  part: number
  /** One for each column; '' when missing. */
  labels: string[]
  /** In the order of `COUNT_MEASURES`, and picodollars in the order of `COST_PARTS` with commas between. */
  counts: number[]
  costs: string
  shares?: UsageCounts
}

export interface UsageQuestion {
  /** The first is the tenant, when `byTenant`. */
  columns: readonly Column[]
  /** Those of them that a tenant's total depends on. */
  forTotals: readonly Column[]
  /** Where days matter only to rules: each day is given as the latest of these that it is not before. */
  days?: readonly string[] | undefined
  /** Rows come by tenant, part and the other columns; else by part and columns. */
  byTenant: boolean
  /** Adds the counts that have rates of their own. */
  shares: boolean
}

/** Some tenants: by name, or all the named ones up to and including one. */
export type Focus = { only: readonly string[] } | { upTo: string }

/** Where usage is read from: a closed statement's own rows, or else the warehouse as it is now. */
export interface Source {
  basis: Basis
  statement: string | null
}

/** Rows of a table, aliased `source`, that count towards a part or against it. */
interface Piece {
  rows: Rows
  sign: 1 | -1
  labelOf(column: Column): RawBuilder<unknown> | null
}

/**
 * All of a statement's usage from one query, so that it adds up while spans keep arriving. Of tenants outside `focus`,
 * only the columns for totals are told apart, which a narrow rollup can answer.
 */
export async function readUsage(
  context: QueryContext,
  source: Source,
  question: UsageQuestion,
  focus?: Focus,
): Promise<AsyncIterable<Usage> | []> {
  const sums = await usageSql(context.db, source, question, focus)
  if (sums === null) return []
  const labels = question.columns.map((_, index) => `c${index}`)
  const order = question.byTenant ? ['c0', 'part', ...labels.slice(1)] : ['part', ...labels]
  // With a few rows for each tenant, the time goes into reading, which is quicker on every core.
  const isShort = (focus ? question.forTotals : question.columns).every(
    (column) => column === 'tenant' || (column === 'day' && question.days),
  )
  return over(context.db, sums)
    .select(['part', sql`[${sql.join(labels.map(sql.ref))}]`.as('labels'), ...figures(sql.ref)])
    .select(question.shares ? ['usage_parts as shares'] : [])
    .orderBy(sql.join(order.map(sql.ref)))
    .$if(!isShort, (query) => query.modifyEnd(IN_LITTLE_MEMORY))
    .stream() as AsyncIterable<unknown> as AsyncIterable<Usage>
}

/** The tenant at this place in a statement's order, from 1, unless it is the last. Adjustments are not looked at. */
export async function tenantAt({ db }: QueryContext, source: Source, place: number): Promise<string | undefined> {
  const parts = source.basis.parts.filter(({ adjustment }) => !adjustment)
  const pieces = await Promise.all(parts.map((part) => piecesOf(db, source, part, ['tenant'], false)))
  const tenants = unionOf(pieces.flat().map(({ rows }) => rows.select('tenant').groupBy('tenant')))
  if (tenants === null) return undefined
  const named = over(db, tenants).select('tenant').distinct().where('tenant', '!=', '')
  const [found, next] = await rowsOf<{ tenant: string }>(
    named
      .orderBy('tenant')
      .limit(2)
      .offset(place - 1),
  )
  return next && found?.tenant
}

/** Copies an open statement's usage, with every kept label, under a statement's id. */
export async function storeUsage({ db }: QueryContext, basis: Basis, statement: string): Promise<void> {
  const [own, ...adjustments] = basis.parts as [Part, ...Part[]]
  // A day too large for the full rollup is copied by itself: a month of those would take over a gigabyte at once.
  const large = (await readDays(db, own)).filter(
    ({ state, grains }) => state === 'rolled' && !grains.includes(FULL_GRAIN.name),
  )
  let start = own.from
  for (const to of [...large.map((day) => day.to).filter((end) => end < own.to), own.to]) {
    await insertUsage(db, { ...basis, parts: [{ ...own, from: start, to }] }, statement)
    start = to
  }
  await insertUsage(db, { ...basis, parts: adjustments }, statement)
}

async function insertUsage(db: Database, basis: Basis, statement: string): Promise<void> {
  const question = { columns: KEPT, forTotals: KEPT, byTenant: true, shares: true }
  const sums = await usageSql(db, { basis, statement: null }, question)
  if (sums === null) return
  const months = sql.join(basis.parts.map(({ month }) => month))
  const rows = over(db, sums)
    .select([sql`${statement}`.as('statement'), sql`[${months}][part + 1]`.as('month')])
    .select([...KEPT.map((_, index) => `c${index}`), ...MEASURES, 'usage_parts'])
    .modifyEnd(IN_LITTLE_MEMORY)
  const columns = ['statement', 'month', ...KEPT, ...MEASURES, 'usage_parts'].map((name) => sql.id(name))
  await sql`INSERT INTO statement_usage (${sql.join(columns)}) ${rows}`.execute(db)
}

/** Each tenant's sums for a month, over all that these statements stated of it. */
export function statedByTenant(
  db: Database,
  statements: readonly string[],
  month: string,
): Promise<Omit<Usage, 'part'>[]> {
  return rowsOf(
    stored(db, statements)
      .select([sql`[tenant]`.as('labels'), ...figures(sumOf)])
      .where('month', '=', month)
      .groupBy('tenant'),
  )
}

export function stored(db: Database, statements: readonly string[]): Rows {
  return from(db, 'statement_usage').where('source.statement', 'in', statements)
}

/** The `counts` and `costs` of `Usage`. */
function figures(measure: (name: string) => RawBuilder<unknown>): Selected[] {
  const picodollars = COST_PARTS.map((name) => sql`toString(reinterpretAsInt128(${measure(name)}))`)
  return [
    sql`[${sql.join(COUNT_MEASURES.map(measure))}]`.as('counts'),
    sql`concatWithSeparator(',', ${sql.join(picodollars)})`.as('costs'),
  ]
}

function sumOf(name: string): RawBuilder<unknown> {
  return sql`sum(${sql.ref(`source.${name}`)})`
}

/** Its rows have `part`, the columns as `c0`, `c1`… and the measures. */
async function usageSql(db: Database, source: Source, question: UsageQuestion, focus?: Focus): Promise<Rows | null> {
  const { columns, forTotals, days, shares } = question
  const groups = focus
    ? [
        { tenants: isIn(focus), told: columns, shares },
        { tenants: sql<SqlBool>`NOT ${isIn(focus)}`, told: forTotals, shares: false },
      ]
    : [{ tenants: sql<SqlBool>`1`, told: columns, shares }]
  const sums = source.basis.parts.flatMap((part, index) =>
    groups.map(async (group) => {
      const pieces = await piecesOf(db, source, part, group.told, group.shares)
      const each = pieces.map(({ rows, sign, labelOf }) => {
        const labels = columns.map((column) => {
          const label = group.told.includes(column) ? labelOf(column) : null
          return column === 'day' && days ? label && roundedDown(label, days) : label
        })
        const parts = group.shares ? sql`sumMap(source.usage_parts)` : sql`CAST(map() AS Map(String, Int64))`
        return summed(rows.where(group.tenants), labels, sign, shares ? parts : null).select(
          sql`toUInt16(${index})`.as('part'),
        )
      })
      return each.length > 1 ? merged(db, unionOf(each) as Rows, question) : each
    }),
  )
  return unionOf((await Promise.all(sums)).flat())
}

function roundedDown(day: RawBuilder<unknown>, days: readonly string[]): RawBuilder<unknown> {
  const numbers = days.map((start) => Date.parse(start) / DAY_MS)
  return sql`toDate(roundDown(toUInt16(toDate(${day})), [${sql.join(numbers)}]))`
}

function isIn(focus: Focus): RawBuilder<SqlBool> {
  return 'only' in focus
    ? sql`(source.tenant IN (${sql.join(focus.only)}))`
    : sql`(source.tenant > '' AND source.tenant <= ${focus.upTo})`
}

/** In the same types, whichever table the rows are from. */
function summed(
  rows: Rows,
  labels: readonly (RawBuilder<unknown> | null)[],
  sign: number,
  parts: RawBuilder<unknown> | null,
): Rows {
  const keys = labels.filter((label) => label !== null)
  const signed = sql`mapApply((name, count) -> (CAST(name AS String), toInt64(count) * ${sign}), ${parts})`
  return rows
    .select(labels.map((label, index) => (label ? sql`CAST(${label} AS String)` : sql`''`).as(`c${index}`)))
    .select(COUNT_MEASURES.map((name) => sql`toInt64(${sumOf(name)}) * ${sign}`.as(name)))
    .select(COST_PARTS.map((name) => sql`toDecimal128(${sumOf(name)}, 12) * ${sign}`.as(name)))
    .select(parts ? [signed.as('usage_parts')] : [])
    .$if(keys.length > 0, (query) => query.groupBy(keys))
}

/** Leaves out what comes to nothing. */
function merged(db: Database, pieces: Rows, { columns, shares }: UsageQuestion): Rows {
  const labels = columns.map((_, index) => `c${index}`)
  const changed = [...MEASURES.map((name) => `${name} != 0`), ...(shares ? ['notEmpty(usage_parts)'] : [])]
  return over(db, pieces)
    .select([...labels, ...MEASURES.map((name) => sumOf(name).as(name))])
    .select(shares ? [sql`mapFilter((name, count) -> count != 0, sumMap(source.usage_parts))`.as('usage_parts')] : [])
    .select('part')
    .groupBy([...labels, 'part'])
    .having(sql.raw<SqlBool>(changed.join(' OR ')))
}

function unionOf(queries: readonly Rows[]): Rows | null {
  return queries.length === 0 ? null : queries.reduce((union, query) => union.unionAll(query))
}

/** An adjustment is a month's usage as it is now, less all that was stated of it. */
async function piecesOf(
  db: Database,
  { basis, statement }: Source,
  part: Part,
  columns: readonly Column[],
  usageParts: boolean,
): Promise<Piece[]> {
  const keptLabel: Piece['labelOf'] = (column) => (KEPT.includes(column) ? sql.ref(`source.${column}`) : null)
  const storedIn = (statements: readonly string[]): Rows =>
    stored(db, statements).where('source.month', '=', part.month)
  if (statement !== null) return [{ rows: storedIn([statement]), sign: 1, labelOf: keptLabel }]

  const { tracedFrom = part.from, to, timezone } = part
  if (tracedFrom >= to) return []
  const [by, range] = [part.adjustment ? columns.filter(keptLabel) : columns, { from: tracedFrom, to }]
  const plan = planSources({ by, where: [], range, timezone }, await readDays(db, range), { usageParts })
  const tables = plan.stepRanges.length > 0 ? [from(db, 'billed_steps').where(within(plan.stepRanges))] : []
  if (plan.grains && plan.rolled.length > 0) {
    tables.push(
      from(db, 'daily_rollup').where('source.grain', '=', plan.grains.rows.name).where(currentOn(plan.rolled)),
    )
  }
  const labelOf: Piece['labelOf'] = (column) => (by.includes(column) ? dimensionSql(column, timezone) : null)
  const now = tables.map((rows): Piece => ({ rows, sign: 1, labelOf }))
  if (!part.adjustment) return now
  const stated = storedIn(basis.earlier).where('source.day', '>=', dayOf(tracedFrom, timezone))
  return [...now, { rows: stated, sign: -1, labelOf: keptLabel }]
}
