import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Dimension } from '../../config/dimensions.ts'
import type { Range } from '../../schema/calendar.ts'
import { dimensionSql } from '../filters.ts'
import { LINE_LABELS } from './lines.ts'
import type { Move } from './movers.ts'
import { COST, columnsOf, type Source, sumsOf } from './source.ts'

export const VERSIONS = ['agent_version', 'prompt_version'] as const

/** Calls, and their tokens: the whole prompt, the part of it that was read from the cache, and the output. */
export type Volume = Record<'calls' | 'prompt' | 'cached' | 'output', number>

/** One value's calls on one day, under one pair of versions. Its volume is read only along with business paths. */
export interface DailyCost extends Record<(typeof VERSIONS)[number], string>, Partial<Volume> {
  dimension: Dimension
  value: string
  day: string
  cost: number
}

/** In order of day for each move. One query serves the labels that share a small rollup, and one each other dimension. */
export async function readDailyCosts(source: Source, range: Range, moves: readonly Move[]): Promise<DailyCost[]> {
  const groupOf = ({ dimension }: Move): string => (hasVersions(dimension) ? '' : dimension)
  const groups = [...new Set(moves.map(groupOf))].map((group) => moves.filter((move) => groupOf(move) === group))
  return (await Promise.all(groups.map((group) => dailyCosts(source, range, group)))).flat()
}

function hasVersions(dimension: Dimension): boolean {
  return (LINE_LABELS as readonly Dimension[]).includes(dimension)
}

async function dailyCosts(source: Source, range: Range, moves: readonly Move[]): Promise<DailyCost[]> {
  const dimensions = [...new Set(moves.map(({ dimension }) => dimension))]
  const versions = dimensions.every(hasVersions) ? VERSIONS : []
  const columnOf = (dimension: Dimension): RawBuilder<string> => dimensionSql(dimension, source.period.timezone)
  const matches = dimensions.map((dimension) => {
    const values = moves.flatMap((move) => (move.dimension === dimension ? move.value : []))
    return sql`${columnOf(dimension)} IN (${sql.join(values)})`
  })
  const volume = {
    calls: sql`source.calls`,
    prompt: sql`source.input_tokens + source.cache_read_tokens + source.cache_write_tokens`,
    cached: sql`source.cache_read_tokens`,
    output: sql`source.output_tokens`,
  }
  const measures = { cost: sql`toFloat64(${COST})`, ...(dimensions.includes('business_path') && volume) }
  const keys = [
    columnOf('day').as('date'),
    ...columnsOf(versions),
    ...dimensions.map((each, index) => columnOf(each).as(`d${index}`)),
  ]
  const plan = source.plan(['day', ...dimensions, ...versions], {}, range)
  const parts = [...source.steps(plan), ...source.rollup(plan)].map((part) =>
    part
      .select([...keys, ...Object.entries(measures).map(([name, measure]) => sql`sum(${measure})`.as(name))])
      .where(sql<SqlBool>`(${sql.join(matches, sql` OR `)})`)
      .groupBy(keys.map(({ alias }) => alias as string)),
  )
  const labels = dimensions.map((dimension, index) => sql`(${dimension}, toString(${sql.ref(`d${index}`)}))`)
  const label = sql`arrayJoin([${sql.join(labels)}])`
  const rows = await source
    .union(parts)
    ?.select([sql`${label}.1`.as('dimension'), sql`${label}.2`.as('value'), sql`date`.as('day')])
    .select([
      ...(versions.length > 0 ? versions : VERSIONS.map((name) => sql`''`.as(name))),
      ...sumsOf(Object.keys(measures)),
    ])
    .groupBy(sql`ALL`)
    .orderBy(sql`day`)
    .execute()
  return (rows ?? []) as unknown as DailyCost[]
}
