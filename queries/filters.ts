import { type RawBuilder, type SqlBool, sql } from 'kysely'
import {
  type Dimension,
  isTagDimension,
  isTimeDimension,
  type PriceDimension,
  parseDimension,
} from '../config/dimensions.ts'
import { UserError } from '../config/errors.ts'
import { bucketOf } from '../schema/calendar.ts'
import { within } from '../schema/kysely.ts'
import type { QueryContext } from './context.ts'
import { parseInstant } from './period.ts'

export type Column = Dimension | PriceDimension

/** Matches any of `values`, or none of them when `negated`. '' is the unattributed. */
export interface Filter {
  dimension: Column
  values: string[]
  negated?: boolean
}

/** `tenant=acme`, `tenant!=acme` or `tenant=`. Values for one dimension are alternatives. */
export function parseFilters(texts: readonly string[]): Filter[] {
  const filters = new Map<string, Filter>()
  for (const text of texts) {
    const [, name, not, value] = /^(.+?)(!?)=(.*)$/s.exec(text) ?? []
    if (name === undefined || value === undefined) {
      throw new UserError(
        `"${text}" is not a filter. Write tenant=acme, tenant!=acme, or tenant= for the unattributed.`,
      )
    }
    const dimension = parseDimension(name)
    const filter = filters.get(not + dimension) ?? { dimension, values: [], negated: not === '!' }
    if (!filter.values.includes(value)) filter.values.push(value)
    filters.set(not + dimension, filter)
  }
  return [...filters.values()]
}

/** The filters, narrowed to what the asker may see. */
export function withinReach({ tenant }: QueryContext, where: readonly Filter[]): readonly Filter[] {
  return tenant === null ? where : [...where, { dimension: 'tenant', values: [tenant] }]
}

/** A dimension's value in a table that is aliased `source`. A missing label is ''. */
export function dimensionSql(dimension: Column, timezone: string): RawBuilder<string> {
  if (isTagDimension(dimension)) return sql`source.tags[${dimension.slice('tag.'.length)}]`
  if (!isTimeDimension(dimension)) return sql.ref(`source.${dimension}`)
  const truncate = { hour: 'toStartOfHour', day: 'toDate', week: 'toMonday', month: 'toStartOfMonth' }[dimension]
  return sql`${sql.raw(truncate)}(source.start_time, ${timezone})`
}

/** All the filters, on a table that is aliased `source`. */
export function filtersSql(filters: readonly Filter[], timezone: string): RawBuilder<SqlBool> {
  const conditions = filters.map(({ dimension, values, negated }) => {
    const matches = isTimeDimension(dimension)
      ? within(values.map((value) => bucketOf(dimension, parseInstant(value, timezone), timezone)))
      : sql`${dimensionSql(dimension, timezone)} IN (${sql.join(values)})`
    return negated ? sql`NOT (${matches})` : matches
  })
  return conditions.length === 0 ? sql`1` : sql`${sql.join(conditions, sql` AND `)}`
}
