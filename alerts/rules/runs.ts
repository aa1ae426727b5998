import { type RawBuilder, type SqlBool, sql } from 'kysely'
import { DAY_MS, type Range } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import { within } from '../../schema/kysely.ts'
import { ROLLUP_SETTINGS } from '../../schema/rollup.ts'
import { type AlertSettings, type Finding, idOf } from '../finding.ts'
import { contextUse } from './context-use.ts'
import { costPerRun } from './cost-per-run.ts'
import type { RunCheck } from './run-check.ts'
import { stepsPerRun } from './steps-per-run.ts'

/** A run that may break a rule, and the time that its steps are known to cover. */
export interface Suspect extends Range {
  id: string
  long: number
}

interface Verdict {
  finding: Finding
  /** A parent span is missing, and its labels could clear the run. */
  provisional: boolean
}

/** How far apart the steps of one run are looked for. */
export const RUN_REACH_MS = 2 * DAY_MS
const RUNS_PER_QUERY = 2_000

const FIRST_START = sql<number>`toUnixTimestamp64Milli(min(source.start_time))`
const AFTER_LAST_START = sql<number>`toUnixTimestamp64Milli(max(source.start_time)) + 1`
export const LAST_END = sql<number>`max(toUnixTimestamp64Milli(source.start_time) + source.duration_ms)`

export function runChecks(settings: AlertSettings): RunCheck[] {
  return [stepsPerRun, costPerRun, contextUse].flatMap((rule) => rule(settings))
}

function breaksAny(checks: readonly RunCheck[]): RawBuilder<SqlBool> {
  return sql`(${sql.join([sql`0`, ...checks.map(({ value, limit }) => sql`${value} > ${limit}`)], sql` OR `)})`
}

/**
 * A quick first pass over raw rows, in which a replaced row can only add a suspect. The worker writes all of a run in
 * each round that touches it, unless it is marked as long, so those are always suspects.
 */
export function findSuspects(
  db: Database,
  checks: readonly RunCheck[],
  scope: { range: Range; mostADay: number } | { range: Range; fromVersion: number; endedSince: number },
): Promise<Suspect[]> {
  const runs = db
    .selectFrom('step_rows as source')
    .select(['source.agent_run_id as id', FIRST_START.as('from'), AFTER_LAST_START.as('to')])
    .select(sql<number>`max(source.long_run)`.as('long'))
    .where(within([scope.range]))
    .where('source.deleted', '=', 0)
    .groupBy('source.agent_run_id')
    .having(sql<SqlBool>`(long OR ${breaksAny(checks)})`)
  if ('mostADay' in scope) {
    const cap = sql`LIMIT ${scope.mostADay} BY min(source.day) ${ROLLUP_SETTINGS}`
    return runs.orderBy(breaksAny(checks), 'desc').orderBy('id').modifyEnd(cap).execute()
  }
  return runs
    .where('source.version', '>=', scope.fromVersion)
    .groupBy('source.version')
    .having(LAST_END, '>=', scope.endedSince)
    .modifyEnd(ROLLUP_SETTINGS)
    .execute()
}

/** Judges each suspect on all of its steps. */
export async function judgeRuns(
  db: Database,
  checks: readonly RunCheck[],
  suspects: readonly Suspect[],
): Promise<Verdict[]> {
  const inOrder = suspects.toSorted((a, b) => a.from - b.from)
  const verdicts = new Map<string, Verdict>()
  for (let first = 0; first < inOrder.length; first += RUNS_PER_QUERY) {
    const some = await judgeSome(db, checks, inOrder.slice(first, first + RUNS_PER_QUERY))
    for (const verdict of some) verdicts.set(verdict.finding.id, verdict)
  }
  return [...verdicts.values()]
}

async function judgeSome(db: Database, checks: readonly RunCheck[], suspects: readonly Suspect[]): Promise<Verdict[]> {
  const each = (part: (check: RunCheck) => RawBuilder<unknown>): RawBuilder<string[]> =>
    sql`[${sql.join(checks.map(part))}]`
  const runs = await db
    .selectFrom('steps as source')
    .select(['source.agent_run_id as id', FIRST_START.as('at_ms')])
    .select([
      sql<string[]>`groupUniqArrayIf(2)(source.tenant, source.tenant != '')`.as('tenants'),
      sql<number>`uniqExact(source.trace_id) > countIf(source.parent_span_id = '')`.as('lacks_root'),
      each(({ value, limit }) => sql`if(${value} > ${limit}, toString(${value}), '')`).as('excesses'),
      each(({ subject }) => subject).as('subjects'),
    ])
    .where(within([await extentOf(db, suspects)]))
    .where(isOneOf(suspects))
    .groupBy('source.agent_run_id')
    .having(breaksAny(checks))
    .execute()
  return runs.flatMap(({ id: run, at_ms, tenants, lacks_root, excesses, subjects }) =>
    checks.flatMap(({ rule, scope, threshold, summary, dependsOnParents }, index) => {
      const [value = '', subject = ''] = [excesses[index], subjects[index]]
      if (value === '') return []
      // A run that serves several tenants is no one tenant's to see.
      const tenant = tenants.length === 1 ? (tenants[0] as string) : ''
      const id = idOf(rule, scope, run)
      return {
        finding: { id, rule, at_ms, tenant, run, subject, summary: summary(value, subject), value, threshold },
        provisional: lacks_root === 1 && dependsOnParents?.(value) === true,
      }
    }),
  )
}

async function extentOf(db: Database, suspects: readonly Suspect[]): Promise<Range> {
  const known = { from: Math.min(...suspects.map(({ from }) => from)), to: Math.max(...suspects.map(({ to }) => to)) }
  const long = suspects.filter((suspect) => suspect.long === 1)
  if (long.length === 0) return known
  const { from, to } = await db
    .selectFrom('step_rows as source')
    .select([FIRST_START.as('from'), AFTER_LAST_START.as('to')])
    .where(within([{ from: known.from - RUN_REACH_MS, to: known.to + RUN_REACH_MS }]))
    .where('source.long_run', '=', 1)
    .where(isOneOf(long))
    .executeTakeFirstOrThrow()
  return { from: Math.min(known.from, from || known.from), to: Math.max(known.to, to) }
}

function isOneOf(suspects: readonly Suspect[]): RawBuilder<SqlBool> {
  // In hex, ids need no bound parameters, of which a server takes only a thousand.
  const ids = suspects.map(({ id }) => Buffer.from(id).toString('hex')).join()
  return sql`source.agent_run_id IN (SELECT unhex(arrayJoin(splitByChar(',', ${ids}))))`
}
