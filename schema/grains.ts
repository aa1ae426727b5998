import { isTagDimension, type LabelDimension, type PriceDimension } from '../config/dimensions.ts'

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

export interface Grain<Column extends string = string> {
  name: string
  columns: readonly Column[]
  /** Its rows have the counts that have rates of their own. */
  usageParts?: boolean
  /** Only days on which it has far fewer rows than the steps have it. */
  occasional?: boolean
}

export type FixedGrain = Grain<RollupColumn>

const SINGLES = ['business_type', 'business_path', 'agent', 'step', 'model', 'provider', 'service', 'tenant'] as const
/** What people narrow a view by, one after another. Any two of them have few rows. */
const PAIRED = ['business_type', 'business_path', 'agent', 'step', 'model'] as const
const PAIRS = PAIRED.flatMap((first, index) => PAIRED.slice(index + 1).map((second) => [first, second]))

/** A day whose spans expire gets it however large it is. */
export const FULL_GRAIN: FixedGrain = { name: 'all', columns: ROLLUP_COLUMNS, usageParts: true, occasional: true }

/**
 * What each day is rolled up by, smallest first. Sums can come from any grain that has the columns,
 * but distinct runs only from the grain with exactly those columns.
 */
export const GRAINS: readonly FixedGrain[] = [
  { name: '', columns: [] },
  ...SINGLES.map((column) => ({ name: column, columns: [column] })),
  ...PAIRS.map((columns) => ({ name: columns.join(), columns })),
  { name: 'all_but_tenant', columns: CALL_COLUMNS, usageParts: true },
  FULL_GRAIN,
]

/** A tag, and the user, can have a grain of their own. */
export function ownGrain(column: string): Grain | undefined {
  return column === 'user' || isTagDimension(column) ? { name: column, columns: [column], occasional: true } : undefined
}
