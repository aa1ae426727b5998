import type { Dimension } from '../../config/dimensions.ts'
import type { Usd } from '../../schema/measures.ts'

/** In the order in which they are applied. */
export const DRIVERS = [
  'runs',
  'calls_per_run',
  'tokens_per_call',
  'model_mix',
  'cache',
  'price',
  'new',
  'ended',
  'other',
] as const
export type Driver = (typeof DRIVERS)[number]

export const DRIVER_TITLES: Record<Driver, string> = {
  runs: 'Runs',
  calls_per_run: 'Calls per run',
  tokens_per_call: 'Tokens per call',
  model_mix: 'Model mix',
  cache: 'Cache use',
  price: 'Price',
  new: 'New paths',
  ended: 'Ended paths',
  other: 'Other',
}

/** The dimensions that every explanation ranks. */
export const RANKED = ['business_path', 'agent', 'tenant', 'step'] as const
export type Ranked = (typeof RANKED)[number]

export interface Change {
  before_usd: Usd
  after_usd: Usd
  change_usd: Usd
}

export interface DriverChange {
  driver: Driver
  change_usd: Usd
}

/** When a move happened. All is `null` unless the daily cost shows a clear step. */
export interface Timing {
  since: string | null
  /** The hour of that day, from 0 to 23, where it was asked for and is clear. */
  since_hour: number | null
  /** The last day of a move that is over. */
  until: string | null
  /** Whether it still held on the period's last whole day. */
  ongoing: boolean | null
  /** Versions that first appeared when it began. */
  new_agent_version: string | null
  new_prompt_version: string | null
}

export interface Mover extends Change, Timing, Partial<Record<Dimension, string | null>> {
  /** The dimension's value, which is also under the dimension's own name. */
  value: string | null
  /** Of a business path: its own drivers, without those at zero. */
  drivers?: DriverChange[]
  /** Of a business path: its main drivers in words, such as "prompts grew 2.4x". */
  cause?: string
}

export interface Explanation extends Change {
  from: string
  to: string
  timezone: string
  unfinished: boolean
  previous: { from: string; to: string }
  by: Dimension
  summary: string[]
  /** Every driver, in order. They add up to `change_usd`. */
  drivers: DriverChange[]
  /** The values of `by` whose cost changed, by the size of the change. */
  movers: Mover[]
  /** The change beyond the limit on movers. */
  rest_change_usd: Usd
  rankings: Record<Ranked, Mover[]>
  runs: { before: number; after: number }
  unpriced_calls: { before: number; after: number }
  /** Only when neither period has calls: the first and last days that do, or `null` when none does. */
  data_days?: { first: string; last: string } | null
}
