import { type RawBuilder, type SqlBool, sql } from 'kysely'
import { UserError } from '../../config/errors.ts'
import { bucketOf, MINUTE_MS, type Range } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import { within } from '../../schema/kysely.ts'
import { from, named, rowsOf } from '../../schema/rows.ts'
import { covering } from '../../schema/whole-runs.ts'

export type IdKind = 'run' | 'trace' | 'session'

/** The steps that an id names. */
export interface Found {
  id: string
  kind: IdKind
  /** On `steps as source`. */
  steps: RawBuilder<SqlBool>
  /** When they start. */
  ranges: Range[]
}

/** As a run's id, else as a trace's in any letter case, else as a session's. `null` when it is none of them. */
export async function findId(db: Database, typed: string): Promise<Found | null> {
  const trace = typed
    .trim()
    .toLowerCase()
    .replace(/^0x(?=[\da-f]+$)/, '')
  const spellings = [...new Set([typed, typed.trim()])]
  const conditions = {
    run: sql<SqlBool>`source.agent_run_id IN (${sql.join(spellings)})`,
    trace: sql<SqlBool>`source.trace_id = ${trace}`,
    session: sql<SqlBool>`source.session IN (${sql.join(spellings)})`,
  }
  if (trace === '') return null
  const [run, traced] = await Promise.all([locate(db, conditions.run), locate(db, conditions.trace)])
  // A run without an id of its own has its trace's, and so has a root whose children name their run.
  if (run.length > 0 && typed.trim() !== trace) return found(typed, 'run', conditions.run, run)
  if (run.length > 0) return found(typed, 'run', sql`(${conditions.run} OR ${conditions.trace})`, [...run, ...traced])
  if (traced.length > 0) return found(trace, 'trace', conditions.trace, traced)
  const session = await locate(db, conditions.session)
  return session.length > 0 ? found(typed, 'session', conditions.session, session) : null
}

export async function requireId(db: Database, typed: string): Promise<Found> {
  return (await findId(db, typed)) ?? notFound(typed)
}

export function notFound(id: string): never {
  throw new UserError(
    `There is no run, trace or session "${id}". Its spans may have expired; spanledger runs lists those that remain.`,
    'not_found',
  )
}

function found(id: string, kind: IdKind, condition: RawBuilder<SqlBool>, minutes: Range[]): Found {
  const ranges = covering(minutes)
  return { id: id.trim(), kind, ranges, steps: sql`${within(ranges)} AND ${condition}` }
}

/** The table's own bloom filters find the minutes; the view is then read for those alone. */
async function locate(db: Database, condition: RawBuilder<SqlBool>): Promise<Range[]> {
  const minutes = await rowsOf<{ second: number }>(
    from(db, 'step_rows')
      .select(named({ second: 'toUnixTimestamp(toStartOfMinute(start_time))' }))
      .distinct()
      .where(condition),
  )
  return minutes.map(({ second }) => ({ from: second * 1000, to: second * 1000 + MINUTE_MS }))
}

/** The whole weeks in which the steps lie. */
export function weeksOf({ ranges }: Found, timezone: string): Range {
  const week = (at: number): Range => bucketOf('week', at, timezone)
  return { from: week(ranges[0]?.from ?? 0).from, to: week((ranges.at(-1)?.to ?? 1) - 1).to }
}
