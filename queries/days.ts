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
export async function readDays(db: Database, touching?: Range): Promise<Day[]> {
  // Every question begins here, and planning the view or any expression takes longer than reading the rows.
  let pointers = db.selectFrom('day_pointers').selectAll().modifyEnd(sql`SETTINGS final = 1`)
  if (touching !== undefined) {
    pointers = pointers.where('ends_at', '>', instant(touching.from)).where('starts_at', '<', instant(touching.to))
  }
  return (await pointers.execute())
    .map(({ starts_at, ends_at, grains, ...pointer }) => ({
      ...pointer,
      from: Date.parse(starts_at),
      to: Date.parse(ends_at),
      grains: JSON.parse(grains),
    }))
    .sort((a, b) => a.from - b.from)
}

/** The rows of a rollup, aliased `source`, that these days point at. */
export function currentOn(days: readonly Day[]): RawBuilder<SqlBool> {
  const versions = sql.join([...new Set(days.map(({ version }) => version))])
  const pointers = sql.join(days.map(({ day, version }) => sql`(${day}, ${version})`))
  return sql`source.version IN (${versions}) AND (source.day, source.version) IN (${pointers})`
}
