import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { QueryContext } from '../../queries/context.ts'
import { type CostSql, costSql } from '../../queries/cost-sql.ts'
import type { Column } from '../../queries/filters.ts'
import { dayOf } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import { COST_PARTS, COUNT_MEASURES } from '../../schema/measures.ts'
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

/** The embedded engine shares this process's memory, so it spills to disk early. */
const IN_LITTLE_MEMORY = sql.raw(`SETTINGS max_threads = 1, max_block_size = 4096,
  max_bytes_before_external_group_by = 40000000, max_bytes_ratio_before_external_group_by = 0,
  max_bytes_before_external_sort = 20000000, max_bytes_ratio_before_external_sort = 0,
  prefer_external_sort_block_bytes = 500000`)

export interface Usage {
  /** The position of its part in the basis. */
  part: number
  /** One for each column; '' when missing. */
  labels: string[]
  /** In the order of `COUNT_MEASURES` and of `COST_PARTS`. */
  counts: number[]
  costs: string[]
  shares?: UsageCounts
}

export interface UsageQuestion {
  /** The first is the tenant, when `byTenant`. */
  columns: readonly Column[]
  /** Rows come by tenant, part and the other columns; else by part and columns. */
  byTenant: boolean
  /** Adds the counts that have rates of their own. */
  shares: boolean
  /** Of other tenants than this, only these columns are told apart. */
  focus?: { tenant: string; others: readonly Column[] } | undefined
}

/** Where usage is read from: a closed statement's own rows, or else the warehouse as it is now. */
export interface Source {
  basis: Basis
  statement: string | null
}

/** All of a statement's usage from one query, so that it adds up while spans keep arriving. */
export async function* streamUsage(
  context: QueryContext,
  source: Source,
  question: UsageQuestion,
): AsyncIterable<Usage> {
  const sums = await usageSql(context, source, question)
  if (sums === null) return
  const labels = question.columns.map((_, index) => `c${index}`)
  const order = question.byTenant ? ['c0', 'part', ...labels.slice(1)] : ['part', ...labels]
  const rows = context.db
    .selectFrom(sums.as('sums'))
    .select(['part', ...(question.shares ? ['usage_parts as shares'] : [])])
    .select([arrayOf(labels).as('labels'), arrayOf(COUNT_MEASURES).as('counts'), arrayOf(COST_PARTS).as('costs')])
    .orderBy(sql.join(order.map((name) => sql.ref(name))))
    .modifyEnd(IN_LITTLE_MEMORY)
  yield* rows.stream() as AsyncIterable<unknown> as AsyncIterable<Usage>
}

/** Copies an open statement's usage, with every kept label, under a statement's id. */
export async function storeUsage(context: QueryContext, basis: Basis, statement: string): Promise<void> {
  const sums = await usageSql(context, { basis, statement: null }, { columns: KEPT, byTenant: true, shares: true })
  if (sums === null) return
  const months = sql.join(basis.parts.map(({ month }) => month))
  const rows = context.db
    .selectFrom(sums.as('sums'))
    .select([sql`${statement}`.as('statement'), sql`[${months}][part + 1]`.as('month')])
    .select([...KEPT.map((_, index) => `c${index}`), ...MEASURES, 'usage_parts'])
    .modifyEnd(IN_LITTLE_MEMORY)
  const columns = ['statement', 'month', ...KEPT, ...MEASURES, 'usage_parts'].map((name) => sql.id(name))
  await sql`INSERT INTO statement_usage (${sql.join(columns)}) ${rows}`.execute(context.db)
}

/** Each tenant's sums for a month, over all that these statements stated of it. */
export function statedByTenant(
  db: Database,
  statements: readonly string[],
  month: string,
): Promise<Omit<Usage, 'part'>[]> {
  const sumsOf = (names: readonly string[]): RawBuilder<unknown> =>
    sql`[${sql.join(names.map((name) => sql`sum(${sql.ref(name)})`))}]`
  return stored(db, statements)
    .select([sql`[tenant]`.as('labels'), sumsOf(COUNT_MEASURES).as('counts'), sumsOf(COST_PARTS).as('costs')])
    .where('month', '=', month)
    .groupBy('tenant')
    .execute() as Promise<unknown> as Promise<Omit<Usage, 'part'>[]>
}

export function stored(db: Database, statements: readonly string[]): CostSql {
  return db
    .withTables<{ statement_usage: Record<string, string> }>()
    .selectFrom('statement_usage as source')
    .where('source.statement', 'in', statements) as unknown as CostSql
}

/** Its rows have `part`, the columns as `c0`, `c1`… and the measures. */
async function usageSql(context: QueryContext, source: Source, question: UsageQuestion): Promise<CostSql | null> {
  const parts = await Promise.all(
    source.basis.parts.map(async ({ adjustment }, index) => {
      const pieces = await piecesOf(context, source, index, question)
      const isSummed = source.statement === null && !adjustment && question.focus === undefined
      return isSummed || pieces.length === 0 ? pieces : summed(context.db, pieces, question)
    }),
  )
  return parts.flat().length === 0 ? null : unionOf(parts.flat())
}

/** Leaves out what comes to nothing. */
function summed(db: Database, pieces: readonly CostSql[], { columns, focus, shares }: UsageQuestion): CostSql {
  const labels = columns.map((column, index) => {
    const label = sql.ref(`piece.c${index}`)
    const told = focus === undefined || focus.others.includes(column)
    return (told ? label : sql`if(piece.c0 = ${focus.tenant}, ${label}, '')`).as(`c${index}`)
  })
  const changed = [...MEASURES.map((name) => `${name} != 0`), ...(shares ? ['notEmpty(usage_parts)'] : [])]
  return db
    .selectFrom(unionOf(pieces).as('piece'))
    .select(['part', ...labels, ...MEASURES.map((name) => sql`sum(${sql.ref(`piece.${name}`)})`.as(name))])
    .select(shares ? [sql`mapFilter((name, count) -> count != 0, sumMap(piece.usage_parts))`.as('usage_parts')] : [])
    .groupBy(['part', ...labels.map(({ alias }) => sql.ref(alias as string))])
    .having(sql.raw<SqlBool>(changed.join(' OR '))) as unknown as CostSql
}

function unionOf(queries: readonly CostSql[]): CostSql {
  return queries.reduce((union, query) => union.unionAll(query))
}

/** An adjustment is a month's usage as it is now, less all that was stated of it. */
async function piecesOf(
  context: QueryContext,
  { basis, statement }: Source,
  index: number,
  { columns, shares }: UsageQuestion,
): Promise<CostSql[]> {
  const part = basis.parts[index] as Part
  const piece = (rows: CostSql, sign: number, nameOf: (column: Column) => string | null): CostSql =>
    rows
      .select(sql`toUInt16(${index})`.as('part'))
      .select(
        columns.map((column, position) => {
          const name = nameOf(column)
          return (name === null ? sql`''` : sql`CAST(${sql.ref(`source.${name}`)} AS String)`).as(`c${position}`)
        }),
      )
      .select(COUNT_MEASURES.map((name) => sql`toInt64(${sql.ref(`source.${name}`)}) * ${sign}`.as(name)))
      .select(COST_PARTS.map((name) => sql`toDecimal128(${sql.ref(`source.${name}`)}, 12) * ${sign}`.as(name)))
      .select(
        shares
          ? [
              sql`mapApply((name, count) -> (CAST(name AS String), toInt64(count) * ${sign}), source.usage_parts)`.as(
                'usage_parts',
              ),
            ]
          : [],
      ) as CostSql
  const storedIn = (statements: readonly string[]): CostSql =>
    stored(context.db, statements).where('source.month', '=', part.month)
  const keptName = (column: Column): string | null => (KEPT.includes(column) ? column : null)
  if (statement !== null) return [piece(storedIn([statement]), 1, keptName)]

  const { tracedFrom = part.from, to, timezone } = part
  if (tracedFrom >= to) return []
  const by = part.adjustment ? columns.filter(keptName) : columns
  const metered = await costSql(
    context,
    { by, where: [], range: { from: tracedFrom, to }, timezone },
    { usageParts: shares },
  )
  const rows = metered && (context.db.selectFrom(metered.as('source')) as unknown as CostSql)
  const now = rows ? [piece(rows, 1, (column) => (by.includes(column) ? `d${by.indexOf(column)}` : null))] : []
  if (!part.adjustment) return now
  return [...now, piece(storedIn(basis.earlier).where('source.day', '>=', dayOf(tracedFrom, timezone)), -1, keptName)]
}

function arrayOf(names: readonly string[]): RawBuilder<unknown> {
  return sql`[${sql.join(names.map((name) => sql.ref(name)))}]`
}
