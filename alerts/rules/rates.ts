import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Range } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import { within } from '../../schema/kysely.ts'
import { ROLLUP_SETTINGS } from '../../schema/rollup.ts'

/** A rule on the share of calls that go wrong. Its SQL reads a table that is aliased `source`. */
export interface RateRule {
  rule: 'tool_failures' | 'bad_output'
  counts: RawBuilder<SqlBool>
  isBad: RawBuilder<SqlBool>
  subject: RawBuilder<string>
  /** `share` reads like "9 of 20 calls (45%)". */
  summary(subject: string, share: string): string
}

export interface Count {
  calls: number
  bad: number
}

/** The calls of one subject in one minute or hour. */
export interface Bucket extends Count {
  at: number
  /** The run of its last bad call. */
  run: string
}

/** Each subject's buckets, oldest first. */
export type Tallies = Map<string, Bucket[]>

/** Names with ids in them would otherwise fill the memory. The busiest are kept. */
const MAX_SUBJECTS = 500

export async function tally(db: Database, rule: RateRule, range: Range, bucketMs: number): Promise<Tallies> {
  const buckets = db
    .selectFrom('steps as source')
    .select([
      rule.subject.as('subject'),
      sql<number>`${range.from} + intDiv(toUnixTimestamp64Milli(source.start_time) - ${range.from}, ${bucketMs}) * ${bucketMs}`.as(
        'at',
      ),
      sql<number>`count()`.as('made'),
      sql<number>`countIf(${rule.isBad})`.as('bad'),
      sql<string>`argMaxIf(source.agent_run_id, source.start_time, ${rule.isBad})`.as('example'),
    ])
    .where(within([range]))
    .where(rule.counts)
    .groupBy(['subject', 'at'])
  const subjects = await db
    .selectFrom(buckets.as('buckets'))
    .select('subject')
    .select(sql<[number, number, number, string][]>`arraySort(groupArray((at, made, bad, example)))`.as('counts'))
    .groupBy('subject')
    .orderBy(sql`sum(made)`, 'desc')
    .limit(MAX_SUBJECTS)
    .modifyEnd(ROLLUP_SETTINGS)
    .execute()
  return new Map(
    subjects.map(({ subject, counts }) => [subject, counts.map(([at, calls, bad, run]) => ({ at, calls, bad, run }))]),
  )
}

export function total(counts: readonly Count[]): Count {
  return counts.reduce((sum, { calls, bad }) => ({ calls: sum.calls + calls, bad: sum.bad + bad }), {
    calls: 0,
    bad: 0,
  })
}
