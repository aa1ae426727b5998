import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Range } from './calendar.ts'
import { type FixedGrain, FULL_GRAIN, GRAINS, ROLLUP_COLUMNS } from './grains.ts'
import { type Database, within } from './kysely.ts'
import { ROLLUP_SETTINGS, type Rollup, type RollupJob } from './rollup.ts'
import { RUN_SETS, type Selected, SUMS, USAGE_PARTS_SUM } from './sums.ts'

const MAX_TAG_GRAINS = 8
/** An occasional grain pays while it has few rows, or far fewer than the steps. */
const FEW_ROWS = 5_000
const STEPS_PER_ROW = 5
/** A user's row is narrow, and without it every step would have its user's id hashed. */
const STEPS_PER_USER = 3
/** Each grain holds a set of the day's runs, and those do not spill to disk. This keeps them to about 100 MB. */
const MAX_STEPS_TIMES_GRAINS = 7_000_000

export const COST_ROLLUP: Rollup = {
  table: 'daily_rollup',
  async write(db: Database, job: RollupJob): Promise<string[]> {
    const { steps, full, user, tags } = await worthRollingUp(db, job)
    const grains = GRAINS.filter((grain) => grain !== FULL_GRAIN || full || job.final)
    const narrow = grains.filter((grain) => !grain.usageParts)
    const wide = grains.filter((grain) => grain.usageParts)
    // At least two, since GROUPING needs a column and the first grain has none.
    const atOnce = Math.max(2, Math.floor(MAX_STEPS_TIMES_GRAINS / (steps + 1)))
    while (narrow.length > 0) await writeGrains(db, job, narrow.splice(0, atOnce), RUN_SETS)
    // No report is by all of their columns, so their runs are read only once the steps have expired.
    await writeGrains(db, job, wide, [USAGE_PARTS_SUM, ...(job.final ? RUN_SETS : [])])
    if (user) await insert(db, job, sql`'user'`, [sql`source.user`.as('user'), ...RUN_SETS], sql`rollup_day, user`)
    if (tags.length > 0) await writeTags(db, job, tags)
    const occasional = grains.filter((grain) => grain.occasional).map(({ name }) => name)
    return [...occasional, ...(user ? ['user'] : []), ...tags.map((key) => `tag.${key}`)]
  },
}

async function writeTags(db: Database, job: RollupJob, tags: string[]): Promise<void> {
  const key = sql`arrayJoin([${sql.join(tags)}])`
  await insert(
    db,
    job,
    sql`concat('tag.', ${key})`,
    [sql`map(${key}, source.tags[${key}])`.as('tags'), ...RUN_SETS],
    sql`rollup_day, ${key}, source.tags[${key}]`,
  )
}

function writeGrains(
  db: Database,
  job: RollupJob,
  grains: readonly FixedGrain[],
  more: readonly Selected[],
): Promise<void> {
  const columns = ROLLUP_COLUMNS.filter((column) => grains.some((grain) => grain.columns.includes(column)))
  const sets = grains.map((grain) => sql`(${sql.join(['rollup_day', ...grain.columns].map(sql.ref))})`)
  // GROUPING has a bit for each column that the set leaves out.
  const masks = grains.map((grain) =>
    columns.reduce((mask, column) => mask * 2 + Number(!grain.columns.includes(column)), 0),
  )
  const names = grains.map(({ name }) => name)
  const grain = sql`transform(GROUPING(${sql.join(columns.map(sql.ref))}), [${sql.join(masks)}], [${sql.join(names)}], '')`
  const selected = [...columns.map((column) => sql.ref(column).as(column)), ...more]
  return insert(db, job, grain, selected, sql`GROUPING SETS (${sql.join(sets)})`)
}

async function insert(
  db: Database,
  job: RollupJob,
  grain: RawBuilder<unknown>,
  selected: Selected[],
  groups: RawBuilder<unknown>,
): Promise<void> {
  const measures = [...selected, ...SUMS]
  const rows = billedIn(db, job)
    .select([sql.val(job.version).as('version'), sql`toDate(source.start_time, ${job.timezone})`.as('rollup_day')])
    .select([sql`toDateTime(rollup_day, ${job.timezone})`.as('day_start'), grain.as('grain'), ...measures])
    .groupBy(groups)
    .modifyEnd(ROLLUP_SETTINGS)
  const columns = ['version', 'day', 'start_time', 'grain', ...measures.map(({ alias }) => alias as string)]
  await sql`INSERT INTO daily_rollup (${sql.join(columns.map(sql.ref))}) ${rows}`.execute(db)
}

function billedIn(db: Database, range: Range) {
  return db.selectFrom('billed_steps as source').where(within([range]))
}

async function worthRollingUp(
  db: Database,
  range: Range,
): Promise<{ steps: number; full: boolean; user: boolean; tags: string[] }> {
  const few = (values: string, stepsPerRow = STEPS_PER_ROW): RawBuilder<SqlBool> =>
    sql`uniq(${sql.raw(values)}) <= greatest(${FEW_ROWS}, count() / ${stepsPerRow})`
  const { steps, full, user } = await billedIn(db, range)
    .select([
      sql<number>`count()`.as('steps'),
      few('source.day, source.tenant, source.business_path, source.step, source.price_id').as('full'),
      few('source.day, source.user', STEPS_PER_USER).as('user'),
    ])
    .executeTakeFirstOrThrow()
  const tags = await db
    .selectFrom(billedIn(db, range).select(sql`arrayJoin(source.tags)`.as('tag')).as('tagged'))
    .select(sql<string>`tag.1`.as('key'))
    .groupBy('key')
    .having(few('tag.2'))
    .orderBy(sql`count()`, 'desc')
    .orderBy('key')
    .limit(MAX_TAG_GRAINS)
    .execute()
  return { steps, tags: tags.map(({ key }) => key), full: Boolean(full), user: Boolean(user) }
}
