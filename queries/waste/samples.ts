import { type RawBuilder, type SqlBool, sql } from 'kysely'
import { groupBy } from '../../config/multimap.ts'
import type { Range } from '../../schema/calendar.ts'
import { instant, within } from '../../schema/kysely.ts'
import { from, named, over, type Rows, rowsOf } from '../../schema/rows.ts'
import { runFeatures, WORK_FEATURES, type Work } from '../../schema/run-features.ts'
import { findLongRuns, joined, SAMPLE_COLUMNS, samplesOf, wholeRuns } from '../../schema/whole-runs.ts'
import type { QueryContext } from '../context.ts'
import type { Day } from '../days.ts'
import { PLACE, type RunPlace } from '../runs/names.ts'
import { currentRows } from '../runs/source.ts'

export interface Sample extends Work, RunPlace {
  run_cost: number
  /** The member's hash, as text. */
  member_key: string
  /** Which of the spans of time that were asked for it lies in, from 0. */
  tier: number
}

/** By member. */
export type Samples = Map<string, Sample[]>

const MOST_SAMPLES = 256
const LEAST_DRAWS = 32

export function isRolled({ tenant }: QueryContext, { state }: Day): boolean {
  return state !== 'stale' && tenant === null
}

/** A few hundred runs of each agent, spread over `days`. Earlier tiers are used up before later ones. */
export async function sampleDays(context: QueryContext, days: readonly Day[], tiers: Range[]): Promise<Samples> {
  const { db, settings } = context
  const rolled = days.filter((day) => isRolled(context, day))
  const live = joined(days.filter((day) => !isRolled(context, day)))
  const parts: Rows[] = rolled.length > 0 ? [from(db, 'work_samples').where(currentRows(rolled))] : []
  if (live.length > 0) {
    const range = { from: live[0]?.from ?? 0, to: live.at(-1)?.to ?? 0 }
    const runs = wholeRuns(db, live, (await findLongRuns(db, range)).ranges, range).where(within(live))
    parts.push(samplesOf(db, runs, settings.timezone))
  }
  if (parts.length === 0) return new Map()

  const drawn = tiers.map((tier) => {
    const count = days.filter((day) => day.to > tier.from && day.from < tier.to).length
    const draws = Math.max(LEAST_DRAWS, settings.waste.min_runs, Math.ceil(MOST_SAMPLES / Math.max(1, count)))
    return sql`draw <= ${draws} AND ${within([tier])}`
  })
  const rows = parts.map((part) => part.select(['draw', ...SAMPLE_COLUMNS])).reduce((all, part) => all.unionAll(part))
  const passed = tiers.map(({ to }) => sql`(source.start_time >= ${instant(to)})`)
  return read(over(db, rows).where(sql<SqlBool>`(${sql.join(drawn, sql` OR `)})`), sql.join(passed, sql` + `))
}

/** The agents of the runs whose steps these are. */
export function sampleSteps({ db, settings }: QueryContext, steps: RawBuilder<SqlBool>): Promise<Samples> {
  return read(samplesOf(db, over(db, runFeatures(db, steps)), settings.timezone), sql`toUInt8(0)`)
}

async function read(rows: Rows, tier: RawBuilder<unknown>): Promise<Samples> {
  const query = rows
    .select([...PLACE, ...WORK_FEATURES, 'duration_ms', 'run_cost', tier.as('tier')])
    .select(named({ member_key: 'toString(cityHash64(member))' }))
    .orderBy(sql`tier, draw, source.run_key`)
    .modifyEnd(sql`LIMIT ${MOST_SAMPLES} BY member`)
  return groupBy(await rowsOf<Sample>(query), ({ member }) => member)
}
