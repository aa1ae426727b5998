export const COUNT_MEASURES = [
  'calls',
  'unpriced_calls',
  'input_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'output_tokens',
] as const

/** These add up to `cost_usd`. */
export const COST_PARTS = [
  'input_cost_usd',
  'cache_read_cost_usd',
  'cache_write_cost_usd',
  'output_cost_usd',
  'other_cost_usd',
] as const

/** The columns that `steps` and the rollup share, and that a plain sum gets right. */
export const SUMMED_MEASURES = [...COUNT_MEASURES, ...COST_PARTS, 'cache_savings_usd'] as const

/** Dollars as an exact decimal string. */
export type Usd = string

export type CountMeasure = (typeof COUNT_MEASURES)[number]
export type UsdMeasure = (typeof COST_PARTS)[number] | 'cache_savings_usd' | 'cost_usd'

export type Sums = Record<CountMeasure, number> & Record<UsdMeasure, Usd>
export type Measures = Sums & { runs: number }
