import { type SqlBool, sql } from 'kysely'
import { GRAINS, ROLLUP_COLUMNS } from '../../schema/grains.ts'
import { type Database, instant } from '../../schema/kysely.ts'
import { QUALITY_ROLLUP } from '../../schema/quality-rollup.ts'
import { ROLLUP_SETTINGS, type Rollup, type RollupJob } from '../../schema/rollup.ts'
import { RUN_ROLLUPS } from '../../schema/run-rollups.ts'
import { RUN_SETS, SUMS, USAGE_PARTS_SUM } from '../../schema/sums.ts'

const dailyCost: Rollup = {
  table: 'daily_rollup',
  async write(db: Database, { from, to, version, timezone }: RollupJob): Promise<void> {
    const sets = GRAINS.map(({ columns }) => sql`(${sql.join(['rollup_day', ...columns].map(sql.ref))})`)
    // GROUPING has a bit for each column that the set leaves out.
    const masks = GRAINS.map(({ columns }) =>
      ROLLUP_COLUMNS.reduce((mask, column) => mask * 2 + (columns.includes(column) ? 0 : 1), 0),
    )
    const grain = sql`transform(GROUPING(${sql.join(ROLLUP_COLUMNS.map(sql.ref))}), [${sql.join(masks)}], [${sql.join(GRAINS.map(({ name }) => name))}], '')`
    const sums = [...SUMS, USAGE_PARTS_SUM, ...RUN_SETS]
    const rows = db
      .selectFrom('billed_steps as source')
      .select([sql.val(version).as('version'), sql`toDate(source.start_time, ${timezone})`.as('rollup_day')])
      .select([sql`toDateTime(rollup_day, ${timezone})`.as('day_start'), grain.as('grain'), ...ROLLUP_COLUMNS, ...sums])
      .where(sql<SqlBool>`source.start_time >= ${instant(from)} AND source.start_time < ${instant(to)}`)
      .groupBy(sql`GROUPING SETS (${sql.join(sets)})`)
      .modifyEnd(ROLLUP_SETTINGS)
    const columns = [
      'version',
      'day',
      'start_time',
      'grain',
      ...ROLLUP_COLUMNS,
      ...sums.map(({ alias }) => alias as string),
    ]
    await sql`INSERT INTO daily_rollup (${sql.join(columns.map(sql.ref))}) ${rows}`.execute(db)
  },
}

export const ROLLUPS: readonly Rollup[] = [dailyCost, QUALITY_ROLLUP, ...RUN_ROLLUPS]
