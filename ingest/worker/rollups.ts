import { COST_ROLLUP } from '../../schema/cost-rollup.ts'
import { QUALITY_ROLLUP } from '../../schema/quality-rollup.ts'
import type { Rollup } from '../../schema/rollup.ts'
import { RUN_ROLLUPS } from '../../schema/run-rollups.ts'

export const ROLLUPS: readonly Rollup[] = [COST_ROLLUP, QUALITY_ROLLUP, ...RUN_ROLLUPS]
