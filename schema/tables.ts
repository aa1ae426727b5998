import type { LabelDimension, PriceDimension } from '../config/dimensions.ts'
import type { UsagePart } from '../pricing/usage.ts'
import type { RollupColumn } from './grains.ts'
import type { Sums, Usd } from './measures.ts'

export type Outcome = 'billed' | 'wrapper' | 'duplicate' | 'refused' | ''
export type PriceStatus = 'priced' | 'reported' | 'unknown_model' | 'no_usage' | ''
export type DayState = 'stale' | 'rolled' | 'frozen'
export type UsageCounts = Partial<Record<UsagePart | 'tool_call', number>>
type Flag = 0 | 1

/** The `steps` view. The migration that creates `step_rows` explains the columns. */
export interface StepRow extends Record<LabelDimension | PriceDimension, string>, Sums {
  metered: Flag
  start_time: string
  day: string
  duration_ms: number
  trace_id: string
  span_id: string
  parent_span_id: string
  name: string
  kind: string
  scope: string
  failed: Flag
  agent_run_id: string
  /** 64 bits wide, so for use inside SQL only. Set on metered rows. */
  run_key: number
  long_run: Flag
  tags: Record<string, string>
  sent_model: string
  tier: string
  outcome: Outcome
  billed_trace_id: string
  billed_span_id: string
  price_status: PriceStatus
  usage_parts: UsageCounts
  reported_cost_usd: Usd
  claimed_prompt_tokens: number
  claimed_output_tokens: number
  claimed_cost_usd: Usd
  stray: Flag
  orphan: Flag
  response_hash: number
  summed_calls: number
  tool_calls: number
  context_window: number
  finish_reason: string
  first_token_ms: number
  input_hash: number
  input_bytes: number
  output_bytes: number
  details: Record<string, string>
}

export interface LogRow {
  batch: number
  trace_key: number
  trace_id: string
  start_ms: number
  tool: string
  response_model: string
  request_model: string
  provider: string
  host: string
}

export interface DayPointer {
  day: string
  starts_at: string
  ends_at: string
  state: DayState
  grains: string
  version: number
}

export interface RollupRow extends Record<RollupColumn, string>, Omit<Sums, 'cost_usd'> {
  version: number
  day: string
  grain: string
  start_time: string
  short_runs: number
  long_runs: number[]
  usage_parts: UsageCounts
}

/** The tables and views of the spine. A feature declares its own beside its queries, with `db.withTables`. */
export interface Tables {
  span_log: LogRow
  batch_queue: { ticket: string; batch: number; spans: number; replay: Flag; done: Flag }
  trace_index: { key: number; relation: 'batch' | 'member' | 'link' | 'sprawling' | 'stray'; target: number }
  state: { name: string; value: string; version: number }
  step_rows: StepRow & { version: number; deleted: Flag }
  steps: StepRow
  billed_steps: StepRow
  price_cards: { id: string; card: string }
  day_pointers: DayPointer
  days: DayPointer
  daily_rollup: RollupRow
}
