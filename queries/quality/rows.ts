import { sql } from 'kysely'
import { groupBy } from '../../config/multimap.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { within } from '../../schema/kysely.ts'
import type { Usd } from '../../schema/measures.ts'
import { QUALITY_KEYS, QUALITY_MEASURES, type QualityRow, qualityOfSteps } from '../../schema/quality-rollup.ts'
import type { QueryContext } from '../context.ts'
import { currentOn, readDays } from '../days.ts'
import { type Filter, filtersSql } from '../filters.ts'
import type { Period } from '../period.ts'
import { planSources } from '../plan.ts'
import type { Finding } from './types.ts'

type Count = { [Name in keyof QualityRow]: QualityRow[Name] extends number ? Name : never }[keyof QualityRow]
type Money = Extract<keyof QualityRow, `${string}_usd`>

const MAX_SERVICES = 10

/** The period's metered steps, summed; a row's `day` is the last one that it was seen on. */
export async function readQuality(
  { db }: QueryContext,
  period: Period,
  where: readonly Filter[],
): Promise<QualityRow[]> {
  // No rollup has `run`, so a filtered question is answered from steps.
  const question = { by: where.length > 0 ? (['run'] as const) : [], where, range: period, timezone: period.timezone }
  const { rolled, stepRanges } = planSources(question, await readDays(db, period), {})
  const parts = [
    stepRanges.length > 0 && qualityOfSteps(db).where(within(stepRanges)).where(filtersSql(where, period.timezone)),
    rolled.length > 0 &&
      (db
        .withTables<{ quality_rollup: QualityRow }>()
        .selectFrom('quality_rollup as source')
        .select(['day', ...QUALITY_KEYS, ...QUALITY_MEASURES])
        .where(currentOn(rolled)) as unknown as ReturnType<typeof qualityOfSteps>),
  ].filter((part) => part !== false)
  if (parts.length === 0) return []
  const rows = await db
    .selectFrom(parts.reduce((union, part) => union.unionAll(part)).as('days_of'))
    .select([...QUALITY_KEYS, sql`max(days_of.day)`.as('day')])
    .select(QUALITY_MEASURES.map((name) => sql`sum(${sql.ref(`days_of.${name}`)})`.as(name)))
    .groupBy(QUALITY_KEYS)
    .orderBy(sql`spans DESC, ${sql.join(QUALITY_KEYS.map((key) => sql.ref(key)))}`)
    .execute()
  return rows as unknown as QualityRow[]
}

export function countOf(rows: readonly QualityRow[], name: Count): number {
  return rows.reduce((sum, row) => sum + row[name], 0)
}

export function usdOf(rows: readonly QualityRow[], name: Money = 'cost_usd'): Usd {
  return formatUsd(rows.reduce((sum, row) => sum + parseUsd(row[name]), 0n))
}

export function shareOf(part: number | Usd, whole: number | Usd): number {
  return Number(whole) === 0 ? 0 : Number(part) / Number(whole)
}

export type Group = [QualityRow, ...QualityRow[]]

export function groupsOf(rows: readonly QualityRow[], ...keys: (keyof QualityRow)[]): Group[] {
  return [...groupBy(rows, (row) => JSON.stringify(keys.map((name) => row[name]))).values()] as Group[]
}

/** How many there are, who sends them, and when last. */
export function sightings(
  rows: readonly QualityRow[],
  counted: Count = 'calls',
): Pick<Finding, 'calls' | 'services' | 'last_day'> {
  return {
    calls: countOf(rows, counted),
    services: groupsOf(rows, 'service')
      .map((own) => ({ service: own[0].service || null, calls: countOf(own, counted) }))
      .sort((a, b) => b.calls - a.calls)
      .slice(0, MAX_SERVICES),
    last_day:
      rows
        .map(({ day }) => day)
        .sort()
        .at(-1) ?? null,
  }
}
