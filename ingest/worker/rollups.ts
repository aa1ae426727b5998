import { allEnded } from '../../config/promises.ts'
import { COST_ROLLUP } from '../../schema/cost-rollup.ts'
import type { Database } from '../../schema/kysely.ts'
import { LEADERS_ROLLUP } from '../../schema/leaders.ts'
import { QUALITY_ROLLUP } from '../../schema/quality-rollup.ts'
import type { Rollup, RollupJob } from '../../schema/rollup.ts'
import { RUN_ROLLUPS } from '../../schema/run-rollups.ts'

/** Each list is written in order, and depends on no other. */
const LANES: readonly (readonly Rollup[])[] = [[COST_ROLLUP, LEADERS_ROLLUP, QUALITY_ROLLUP], RUN_ROLLUPS]

export const ROLLUPS: readonly Rollup[] = LANES.flat()

/** Returns the occasional grains that were written. Side by side, they take two cores and more memory. */
export async function writeRollups(db: Database, job: RollupJob, sideBySide: boolean): Promise<string[]> {
  const grains: string[] = []
  await allEnded(
    (sideBySide ? LANES : [ROLLUPS]).map(async (lane) => {
      for (const rollup of lane) grains.push(...((await rollup.write(db, job)) ?? []))
    }),
  )
  return grains
}
