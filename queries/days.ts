import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Range } from '../schema/calendar.ts'
import { type Database, instant } from '../schema/kysely.ts'
import type { DayState } from '../schema/tables.ts'

export interface Day extends Range {
  day: string
  state: DayState
  version: number
  /** The occasional grains that its rollup has. */
  grains: string[]
}

/** In order, the days that have steps, or those of them that touch a range. */
export function readDays(db: Database, touching?: Range): Promise<Day[]> {
  const days = db
    .selectFrom('days')
    .select(['day', 'state', 'version'])
    .select([
      sql<number>`toUnixTimestamp64Milli(starts_at)`.as('from'),
      sql<number>`toUnixTimestamp64Milli(ends_at)`.as('to'),
    ])
    .select(sql<string[]>`JSONExtract(days.grains, 'Array(String)')`.as('grains'))
    .orderBy('day')
  if (touching === undefined) return days.execute()
  return days.where('ends_at', '>', instant(touching.from)).where('starts_at', '<', instant(touching.to)).execute()
}

/** The rows of a rollup, aliased `source`, that these days point at. */
export function currentOn(days: readonly Day[]): RawBuilder<SqlBool> {
  const versions = sql.join([...new Set(days.map(({ version }) => version))])
  const pointers = sql.join(days.map(({ day, version }) => sql`(${day}, ${version})`))
  return sql`source.version IN (${versions}) AND (source.day, source.version) IN (${pointers})`
}
