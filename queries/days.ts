import { sql } from 'kysely'
import type { Range } from '../schema/calendar.ts'
import { type Database, instant } from '../schema/kysely.ts'
import type { DayState } from '../schema/tables.ts'

export interface Day extends Range {
  day: string
  state: DayState
  version: number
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
    .orderBy('day')
  if (touching === undefined) return days.execute()
  return days.where('ends_at', '>', instant(touching.from)).where('starts_at', '<', instant(touching.to)).execute()
}
