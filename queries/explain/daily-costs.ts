import { type SqlBool, sql } from 'kysely'
import type { Dimension } from '../../schema/dimensions.ts'
import type { QueryContext } from '../context.ts'
import { costSql } from '../cost-sql.ts'
import { LINE_LABELS, type Scope } from './lines.ts'
import type { Move } from './movers.ts'

export const VERSIONS = ['agent_version', 'prompt_version'] as const

/** Calls, and their tokens: the whole prompt, the part of it that was read from the cache, and the output. */
export type Volume = Record<'calls' | 'prompt' | 'cached' | 'output', number>

/** One value's calls on one day, under one pair of versions. It is only compared, never shown as an amount. */
export interface DailyCost extends Record<(typeof VERSIONS)[number], string>, Volume {
  dimension: Dimension
  value: string
  day: string
  cost: number
}

/** In order of day for each move. One query serves the labels that share a small rollup, and one each other dimension. */
export async function readDailyCosts(
  context: QueryContext,
  scope: Scope,
  moves: readonly Move[],
): Promise<DailyCost[]> {
  const groupOf = ({ dimension }: Move): string => (hasVersions(dimension) ? '' : dimension)
  const groups = [...new Set(moves.map(groupOf))].map((group) => moves.filter((move) => groupOf(move) === group))
  return (await Promise.all(groups.map((group) => dailyCosts(context, scope, group)))).flat()
}

function hasVersions(dimension: Dimension): boolean {
  return (LINE_LABELS as readonly Dimension[]).includes(dimension)
}

async function dailyCosts(context: QueryContext, scope: Scope, moves: readonly Move[]): Promise<DailyCost[]> {
  const dimensions = [...new Set(moves.map(({ dimension }) => dimension))]
  const [first] = dimensions as [Dimension]
  const versioned = hasVersions(first)
  const narrowed = versioned ? [] : [{ dimension: first, values: moves.map(({ value }) => value) }]
  const by = ['day' as const, ...dimensions, ...(versioned ? VERSIONS : [])]
  const costs = await costSql(context, { ...scope, by, where: [...scope.where, ...narrowed] }, {})
  if (costs === null) return []
  const labels = dimensions.map((dimension, index) => sql`(${dimension}, toString(${sql.ref(`d${index + 1}`)}))`)
  const label = sql`arrayJoin([${sql.join(labels)}])`
  const rows = await context.db
    .selectFrom(costs.as('costs'))
    .select([sql`${label}.1`.as('dimension'), sql`${label}.2`.as('value'), sql`d0`.as('day')])
    .select(VERSIONS.map((name) => (versioned ? sql.ref(`d${by.lastIndexOf(name)}`) : sql`''`).as(name)))
    .select(sql`toFloat64(sum(cost_usd))`.as('cost'))
    .where(sql<SqlBool>`${label} IN (${sql.join(moves.map(({ dimension, value }) => sql`(${dimension}, ${value})`))})`)
    .select([
      sql`sum(costs.calls)`.as('calls'),
      sql`sum(output_tokens)`.as('output'),
      sql`sum(cache_read_tokens)`.as('cached'),
    ])
    .select(sql`sum(input_tokens + cache_read_tokens + cache_write_tokens)`.as('prompt'))
    .groupBy(sql`ALL`)
    .orderBy(sql`day`)
    .execute()
  return rows as DailyCost[]
}
