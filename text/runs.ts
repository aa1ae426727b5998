import { displayUsd } from './money.ts'
import { displayCount } from './words.ts'

/** The parts of a run's time, in the order in which they are shown. */
export const TIME_PARTS = [
  { key: 'retrieval_ms', label: 'Retrieval' },
  { key: 'first_token_ms', label: 'Time to first token' },
  { key: 'generation_ms', label: 'Generation' },
  { key: 'tools_ms', label: 'Tools' },
] as const

interface Arithmetic {
  unit: string
  count: number
  rate: string | null
  per: number
}

/** "1,900 × $0.15 / 1M" */
export function displayArithmetic({ unit, count, rate, per }: Arithmetic): string {
  if (unit === 'reported') return "the span's own figure"
  return `${displayCount(count)} × ${rate === null ? 'no rate' : `$${rate} / ${per === 1000 ? '1K' : '1M'}`}`
}

/** What cannot be priced is never shown as $0. */
export function displayCost(cost: string, unpriced: number | boolean): string {
  return cost === '0' && unpriced ? 'unpriced' : displayUsd(cost)
}

/** "3 → 5", or "3" when the two are the same. A missing side is a dash. */
export function displayPair<Value>(
  a: Value | undefined,
  b: Value | undefined,
  display: (value: Value) => string,
): string {
  const [before, after] = [a, b].map((value) => (value === undefined ? '–' : display(value)))
  return before === after ? `${after}` : `${before} → ${after}`
}

export const SPAN_FIELDS =
  `trace_id span_id parent_span_id depth name kind agent step offset_ms duration_ms error model cycles
  input_tokens cache_read_tokens cache_write_tokens output_tokens context_tokens context_window first_token_ms
  prompt_hash finish_reason tool result_summary result_bytes exit_code not_billed cost_usd subtree_cost_usd`.split(
    /\s+/,
  )

/** A span as a record with `SPAN_FIELDS`. */
export function flatSpan(span: { tool?: { name: string }; call?: object; not_billed?: { outcome: string } }): object {
  return { ...span.tool, ...span.call, ...span, tool: span.tool?.name, not_billed: span.not_billed?.outcome }
}
