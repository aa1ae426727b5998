import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import { named, over, type Rows } from '../../schema/rows.ts'
import { workOf } from '../../schema/whole-runs.ts'
import { type Lesson, usualSql } from './detector.ts'
import { DETECTORS } from './detectors/index.ts'
import { learnPrompts, promptColumns } from './prompts.ts'
import { learnHabits, REPEAT_SUMS, repeatColumns } from './repeats.ts'

/** A baseline, and what each detector made of it, in their order. */
export interface Taught {
  memberKey: string
  lesson: Lesson
  usual: unknown[]
}

type Columns = Record<string, RawBuilder<unknown>>

const OF_THE_RUN = {
  run_cache_reads: 'arraySum(work_cache_read_tokens)',
  // Some crews give each agent a run of its own, and share a session.
  crew: 'if(length(work_member) = 1 AND session_key != 0, session_key, run_key)',
}

/**
 * From runs: a row for each finding, with `kind`, `wasted`, `knock_on`, `baseline` (its place in `taught`, from 1)
 * and the columns of `Judged`.
 */
export function findingsOf(db: Database, runs: Rows, taught: readonly Taught[]): Rows {
  const add = (rows: Rows, columns: Columns): Rows =>
    over(db, rows)
      .selectAll()
      .select(Object.entries(columns).map(([name, value]) => value.as(name)))
  const verdicts = DETECTORS.map(({ kind, judge }, index) => ({
    kind,
    ...judge(usualSql(taught.map(({ usual }) => usual[index]))),
    isFound: sql.ref(`found_${kind}`),
  }))
  const members = sql.raw(`[${taught.map(({ memberKey }) => BigInt(memberKey)).join()}]::Array(UInt64)`)
  const place = sql`toUInt32(transform(cityHash64(member), ${members}, range(1, ${taught.length + 1}), 0))`

  const work = workOf(db, runs, OF_THE_RUN).selectAll().select(place.as('baseline')).where('baseline', '>', 0)
  const measured = [
    repeatColumns(usualSql(taught.map(({ lesson }) => learnHabits(lesson)))),
    REPEAT_SUMS,
    promptColumns(usualSql(taught.map(({ lesson }) => learnPrompts(lesson.runs)))),
    Object.fromEntries(verdicts.map(({ kind, found }) => [`found_${kind}`, found])),
    Object.fromEntries(verdicts.flatMap(({ kind, knockOn }) => (knockOn ? [[`passed_${kind}`, knockOn]] : []))),
  ].reduce(add, work)
  const spreading = verdicts
    .filter(({ knockOn }) => knockOn)
    .map((verdict) => ({ ...verdict, passed: sql.ref(`passed_${verdict.kind}`) }))
  const suspect = [...verdicts.map(({ isFound }) => isFound), ...spreading.map(({ passed }) => sql`${passed} > 0`)]

  const estimates = verdicts.map(({ isFound, wasted }) => sql`if(${isFound}, ${picodollars(wasted)}, 0)`)
  const claimed = add(
    over(db, measured)
      .selectAll()
      .where(sql<SqlBool>`(${sql.join(suspect, sql` OR `)})`),
    {
      // Running totals that stop at the agent's cost, so that each claim is of what the earlier ones left.
      claims: sql`arrayPopFront(arrayDifference(arrayMap(total -> least(total, cost + discarded_cost), arrayCumSum([toInt64(0), ${sql.join(estimates)}]))))`,
    },
  )
  const crews = add(
    claimed,
    Object.fromEntries(
      spreading.flatMap(({ kind, isFound, passed }) => {
        const claim = sql`claims[${verdicts.findIndex((verdict) => verdict.kind === kind) + 1}]`
        const spare = sql`cost + discarded_cost - arraySum(claims) + ${claim}`
        return [
          [`causes_${kind}`, sql`countIf(${isFound} AND ${passed} = 0) OVER (PARTITION BY crew)`],
          [`borne_${kind}`, sql`sum(least(${picodollars(passed)}, ${spare})) OVER (PARTITION BY crew)`],
        ]
      }),
    ),
  )

  // What a supervisor bore goes to the agents that caused it, in place of a finding of its own.
  const findings = verdicts.map(({ kind, isFound, knockOn }, index) => {
    const claim = sql`claims[${index + 1}]`
    if (knockOn === undefined) return sql`(${kind}, ${isFound} > 0, ${claim}, toInt64(0))`
    const [passed, causes, borne] = ['passed', 'causes', 'borne'].map((name) => sql.ref(`${name}_${kind}`))
    const share = sql`if(${passed} > 0, 0, least(intDivOrZero(${borne}, toInt64(${causes})), run_cost - arraySum(claims)))`
    return sql`(${kind}, ${isFound} AND (${passed} = 0 OR ${causes} = 0), ${claim} + ${share}, ${share})`
  })
  return add(crews, { finding: sql`arrayJoin(arrayFilter(each -> each.2, [${sql.join(findings)}]))` }).select(
    named({ kind: 'finding.1', wasted: 'finding.3', knock_on: 'finding.4' }),
  )
}

function picodollars(estimate: RawBuilder<unknown>): RawBuilder<number> {
  return sql`toInt64(round(clamp(ifNotFinite(toFloat64(${estimate}), 0), 0, 1e18)))`
}
