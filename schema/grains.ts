import type { LabelDimension, PriceDimension } from './dimensions.ts'

const CALL_COLUMNS = [
  'business_path',
  'business_type',
  'agent',
  'step',
  'model',
  'provider',
  'service',
  'environment',
  'agent_version',
  'prompt_version',
  'price_status',
  'price_id',
  'tool_price_id',
  'missing_fees',
] as const satisfies readonly (LabelDimension | PriceDimension)[]

/** The dimensions that the daily rollup keeps, and so that outlive expired spans. */
export const ROLLUP_COLUMNS = [...CALL_COLUMNS, 'tenant'] as const
export type RollupColumn = (typeof ROLLUP_COLUMNS)[number]

export interface Grain {
  name: string
  columns: readonly RollupColumn[]
}

const SINGLES = ['business_type', 'business_path', 'agent', 'step', 'model', 'provider', 'service', 'tenant'] as const

/**
 * What each day is rolled up by, smallest first. Sums can come from any grain that has the columns,
 * but distinct runs only from the grain with exactly those columns.
 */
export const GRAINS: readonly Grain[] = [
  { name: '', columns: [] },
  ...SINGLES.map((column) => ({ name: column, columns: [column] })),
  { name: 'all_but_tenant', columns: CALL_COLUMNS },
  { name: 'all', columns: ROLLUP_COLUMNS },
]
