import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import { over, type Rows } from '../../schema/rows.ts'
import { WORK_FEATURES } from '../../schema/run-features.ts'
import { workOf } from '../../schema/whole-runs.ts'
import { type Lesson, usualSql } from './detector.ts'
import { DETECTORS } from './detectors/index.ts'
import { settleCrews } from './knock-on.ts'
import { learnPrompts, promptColumns } from './prompts.ts'
import { cycleColumns, extraColumn, learnHabits } from './repeats.ts'

/** A baseline, and what each detector made of it, in their order. */
export interface Taught {
  memberKey: string
  lesson: Lesson
  usual: unknown[]
}

type Columns = Record<string, RawBuilder<unknown>>

/** The fields of `Judged`. They travel as one tuple, since ClickHouse plans each column anew at every stage. */
export const JUDGED_FIELDS = [
  ...WORK_FEATURES.filter((name) => name !== 'tools' && name !== 'repeats'),
  ...['usual_prompt', 'extra', 'idle_cycles'],
]

/** `baseline` is the agent's place in what was taught, from 1. */
const KEPT = ['member', 'baseline', 'run_key', 'start_time', 'duration_ms', 'run_cost']

const OF_THE_RUN = {
  run_cache_reads: 'arraySum(work.cache_read_tokens)',
  // Some crews give each agent a run of its own, and share a session.
  crew: 'if(length(work.member) = 1 AND session_key != 0, session_key, run_key)',
}

/** From runs: a row for each finding, with `kind`, `wasted`, `knock_on`, `judged` and `KEPT`. */
export function findingsOf(db: Database, runs: Rows, taught: readonly Taught[]): Rows {
  const add = (rows: Rows, columns: Columns): Rows =>
    over(db, rows)
      .selectAll()
      .select(Object.entries(columns).map(([name, value]) => value.as(name)))
  const verdicts = DETECTORS.map(({ kind, judge }, index) => ({
    kind,
    ...judge(usualSql(taught.map(({ usual }) => usual[index]))),
    isFound: sql.ref<SqlBool>(`found_${kind}`),
    borne: sql.ref(`borne_${kind}`),
  }))
  const members = sql.raw(`[${taught.map(({ memberKey }) => BigInt(memberKey)).join()}]::Array(UInt64)`)
  const place = sql`toUInt32(transform(cityHash64(member), ${members}, range(1, ${taught.length + 1}), 0))`

  const work = workOf(db, runs, OF_THE_RUN).selectAll().select(place.as('baseline')).where('baseline', '>', 0)
  const habits = usualSql(taught.map(({ lesson }) => learnHabits(lesson)))
  const founds = Object.fromEntries(verdicts.map(({ kind, found }) => [`found_${kind}`, found]))
  const bornes = Object.fromEntries(
    verdicts.flatMap(({ kind, knockOn }) => (knockOn ? [[`borne_${kind}`, knockOn]] : [])),
  )
  const measured = [
    extraColumn(habits),
    cycleColumns(habits),
    promptColumns(usualSql(taught.map(({ lesson }) => learnPrompts(lesson.runs)))),
    founds,
    bornes,
  ].reduce(add, work)
  const suspect = verdicts.flatMap(({ isFound, knockOn, borne }) =>
    knockOn ? [isFound, sql`${borne} > 0`] : [isFound],
  )
  const estimates = verdicts.map(({ isFound, wasted }) => sql`if(${isFound}, ${picodollars(wasted)}, 0)`)
  const flags = Object.keys({ ...founds, ...bornes })
  const claimed = over(db, measured)
    .select([...KEPT, 'crew', 'cost', 'discarded_cost', ...flags])
    .select(sql`(${sql.join(JUDGED_FIELDS.map(sql.ref))})`.as('judged'))
    // Running totals that stop at the agent's cost, so that each claim is of what the earlier ones left.
    .select(
      sql`arrayMap(total -> least(total, cost + discarded_cost), arrayCumSum([toInt64(0), ${sql.join(estimates)}]))`.as(
        'totals',
      ),
    )
    .select(sql`totals[-1]`.as('claimed'))
    .where(sql<SqlBool>`(${sql.join(suspect, sql` OR `)})`)

  const claims = verdicts.map(({ kind, isFound, knockOn, borne }, index) => {
    const amount = sql<number>`(totals[${index + 2}] - totals[${index + 1}])`
    const unclaimed = sql`cost + discarded_cost - claimed + ${amount}`
    return { kind, found: isFound, amount, borne: knockOn && sql<number>`least(${picodollars(borne)}, ${unclaimed})` }
  })
  return settleCrews(db, over(db, claimed), claims, ['judged', ...KEPT])
}

function picodollars(estimate: RawBuilder<unknown>): RawBuilder<number> {
  return sql`toInt64(round(clamp(ifNotFinite(toFloat64(${estimate}), 0), 0, 1e18)))`
}
