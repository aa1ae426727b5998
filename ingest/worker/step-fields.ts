import { promptTokens, type Usage } from '../../pricing/usage.ts'
import {
  count,
  countMap,
  date,
  type Fields,
  flag,
  label,
  text,
  textMap,
  time,
  usd,
  wide,
} from '../../schema/native/block.ts'
import { responseHashOf } from '../log/keys.ts'
import { partPairs } from '../log/span-row.ts'
import type { StepCost } from '../settle/charge.ts'
import { responseIdOf } from '../settle/duplicates.ts'
import { businessPathOf, type Labels } from '../settle/labels.ts'
import type { Step } from '../settle/step.ts'
import { stepNameOf, stepTypeOf } from '../settle/step-names.ts'
import type { Pairs, Span } from '../span.ts'

/** What identifies a row of `step_rows`. */
export interface RowKey {
  version: number
  span: Span
  metered: boolean
}

export interface SettledRow extends RowKey {
  step: Step
  labels: Labels
  tags: Pairs
  day: number
  cost: StepCost
  /** The counts of a billed call. */
  usage: Usage | null
}

export const KEY_FIELDS: Fields<RowKey> = {
  version: wide(({ version }) => version),
  metered: flag(({ metered }) => Number(metered)),
  start_time: time(({ span }) => span.startMs),
  trace_id: text(({ span }) => span.traceId),
  span_id: text(({ span }) => span.spanId),
}

export const STEP_FIELDS: Fields<SettledRow> = {
  ...KEY_FIELDS,
  parent_span_id: text(({ span }) => span.parentId),
  day: date(({ day }) => day),
  duration_ms: count(({ span }) => span.endMs - span.startMs),
  name: label(({ span }) => span.name),
  kind: label(({ span }) => span.kind),
  scope: label(({ span }) => span.scope),
  failed: flag(({ span }) => Number(span.failed)),

  named_run: text(({ labels }) => labels.run),
  long_run: flag(({ step }) => Number(step.longRun)),
  route: label(({ step }) => step.route),
  business_path: label(({ labels }) => businessPathOf(labels)),
  business_type: label(({ labels }) => labels.business_type),
  agent: label(({ labels }) => labels.agent),
  tenant: label(({ labels }) => labels.tenant),
  step: label(({ step }) => stepNameOf(step)),
  step_type: label(({ step }) => stepTypeOf(step)),
  step_index: label(({ labels }) => labels.step_index),
  tool: label(({ labels }) => labels.tool),
  service: label(({ labels }) => labels.service),
  environment: label(({ labels }) => labels.environment),
  user: text(({ labels }) => labels.user),
  session: text(({ labels }) => labels.session),
  agent_version: label(({ labels }) => labels.agent_version),
  prompt_version: label(({ labels }) => labels.prompt_version),
  tags: textMap(({ tags }) => tags),

  tier: label(({ step }) => step.tier),
  reported_cost_usd: usd(({ span }) => span.reportedCost),
  tool_calls: count(({ step }) => step.toolCalls),
  finish_reason: label(({ span }) => span.finishReason),
  first_token_ms: count(({ span }) => span.firstTokenMs),
  input_hash: count(({ span }) => span.inputHash),
  input_bytes: count(({ span }) => span.inputBytes),
  output_bytes: count(({ span }) => span.outputBytes),
  details: textMap(({ span }) => span.details),
}

/** Other rows leave these columns at their defaults. */
export const METERED_FIELDS: Fields<SettledRow> = {
  ...STEP_FIELDS,
  model: label(({ step }) => step.model?.name ?? ''),
  sent_model: label(({ step }) => step.model?.sentName ?? ''),
  provider: label(({ step }) => step.model?.provider ?? ''),
  outcome: label(({ cost }) => cost.outcome),
  billed_trace_id: text(({ step }) => step.billedAs?.billed().span.traceId ?? ''),
  billed_span_id: text(({ step }) => step.billedAs?.billed().span.spanId ?? ''),
  price_status: label(({ cost }) => cost.status),
  price_id: label(({ cost }) => cost.call?.price.id ?? ''),
  tool_price_id: label(({ cost }) => cost.tool?.price.id ?? ''),
  missing_fees: label(({ cost }) => cost.call?.missingFees ?? ''),
  calls: flag(({ cost }) => Number(cost.status !== '')),
  unpriced_calls: flag(({ cost }) => Number(cost.status === 'unknown_model' || cost.status === 'no_usage')),
  input_tokens: count(({ usage }) => usage?.input ?? 0),
  cache_read_tokens: count(({ usage }) => usage?.cache_read ?? 0),
  cache_write_tokens: count(({ usage }) => usage?.cache_write ?? 0),
  output_tokens: count(({ usage }) => usage?.output ?? 0),
  usage_parts: countMap(({ usage, cost, step }) =>
    cost.tool === null ? partPairs(usage?.parts) : [...partPairs(usage?.parts), 'tool_call', step.toolCalls],
  ),
  input_cost_usd: usd(({ cost }) => cost.call?.input ?? 0n),
  cache_read_cost_usd: usd(({ cost }) => cost.call?.cache_read ?? 0n),
  cache_write_cost_usd: usd(({ cost }) => cost.call?.cache_write ?? 0n),
  output_cost_usd: usd(({ cost }) => cost.call?.output ?? 0n),
  other_cost_usd: usd(({ cost }) => cost.other),
  cache_savings_usd: usd(({ cost }) => cost.call?.cacheSavings ?? 0n),
  claimed_prompt_tokens: count(({ usage, step }) =>
    usage === null && step.usage !== null ? promptTokens(step.usage) : 0,
  ),
  claimed_output_tokens: count(({ usage, step }) => (usage === null ? (step.usage?.output ?? 0) : 0)),
  claimed_cost_usd: usd(({ cost }) => cost.claimed),
  stray: flag(({ step }) => Number(step.stray)),
  orphan: flag(({ step }) => Number(step.orphan)),
  response_hash: count(({ step }) => (step.outcome === '' ? 0 : responseHashOf(responseIdOf(step)))),

  summed_calls: count(({ cost, step }) => (cost.status === '' ? 0 : step.summedCalls)),
  context_window: count(({ step }) => step.model?.contextWindow ?? 0),
}
