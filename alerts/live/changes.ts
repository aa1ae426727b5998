import { sql } from 'kysely'
import type { QueryContext } from '../../queries/context.ts'
import { instant } from '../../schema/kysely.ts'
import { liveSince } from '../finding.ts'
import { LAST_END, RUN_REACH_MS } from '../rules/runs.ts'

/** What one round of the worker wrote. */
export interface Round {
  version: number
  /** The start of its earliest step. */
  from: number
  /** Some of its steps are recent enough to alert on. */
  live: boolean
}

/** Follows the worker's writes to the recent steps. */
export class Changes {
  #last = { version: 0, rows: 0 }

  /** The rounds that are new since the last call, oldest first. */
  async next(context: QueryContext): Promise<Round[]> {
    const last = this.#last
    const rounds = await context.db
      .selectFrom('step_rows as source')
      .select(['source.version', sql<number>`count()`.as('rows'), LAST_END.as('ended')])
      .select(sql<number>`toUnixTimestamp64Milli(min(source.start_time))`.as('from'))
      .where('source.version', '>=', last.version)
      .where('source.start_time', '>=', instant(context.now - RUN_REACH_MS))
      .groupBy('source.version')
      .orderBy('source.version')
      .execute()
    this.#last = rounds.at(-1) ?? last
    // A round's partitions appear one by one, so the last one may have grown since.
    return rounds
      .filter(({ version, rows }) => version > last.version || rows !== last.rows)
      .map(({ version, from, ended }) => ({ version, from, live: ended >= liveSince(context) }))
  }
}
