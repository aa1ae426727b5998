import type { Rollup } from './rollup.ts'

export const RUN_ROLLUPS: readonly Rollup[] = []
