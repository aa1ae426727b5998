import { formatUsd } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import type { Usd } from '../../schema/measures.ts'
import type { QueryContext } from '../context.ts'
import { readPriceCards } from '../prices.ts'
import { type ChargeLine, chargesOf } from './charges.ts'
import { requireId } from './find.ts'
import { promptTokensOf, type RunStep, readSteps, toolOf, toolRunsOf } from './steps.ts'
import { type RunSummary, summaryOf } from './summary.ts'
import { inTreeOrder, type Node, type TimeSplit, timeSplitOf } from './tree.ts'

export interface SpanCall
  extends Pick<
    RunStep,
    'input_tokens' | 'cache_read_tokens' | 'cache_write_tokens' | 'output_tokens' | 'price_status'
  > {
  model: string | null
  provider: string | null
  /** How many model calls the span sums. */
  cycles: number
  /** The size of its prompt; for several cycles, their mean. */
  context_tokens: number
  context_window: number | null
  first_token_ms: number | null
  prompt_hash: string | null
  finish_reason: string | null
  /** A key of the run's `prices`. */
  price_id: string | null
}

export interface SpanTool {
  name: string
  calls: number
  input_hash: string | null
  input_summary: string | null
  result_summary: string | null
  result_bytes: number | null
  exit_code: string | null
}

export interface RunSpan extends Pick<RunStep, 'trace_id' | 'span_id' | 'name' | 'kind' | 'step' | 'duration_ms'> {
  parent_span_id: string | null
  /** What to call it: its agent, tool or step, where the span's own name is the same for all of them. */
  title: string
  agent: string | null
  depth: number
  /** That many spans follow it, and lie beneath it. */
  descendants: number
  /** Since the run began. */
  offset_ms: number
  error: string | null
  cost_usd: Usd
  subtree_cost_usd: Usd
  call?: SpanCall
  tool?: SpanTool
  charges?: ChargeLine[]
  not_billed?: { outcome: RunStep['outcome']; reason: string; billed_span_id: string | null; claimed_cost_usd: Usd }
  /** Only when the settings keep them. */
  previews?: { input: string | null; output: string | null }
}

export interface AgentTools {
  agent: string | null
  used: string[]
  /** Offered to the model, and never called. */
  unused: string[]
}

export interface RunDetail extends RunSummary {
  /** Summed over spans, so parallel work can make it longer than the run. */
  time: TimeSplit
  tools: AgentTools[]
  prices: Record<string, Price>
  /** Each before those beneath it. */
  spans: RunSpan[]
}

const NOT_BILLED: Partial<Record<RunStep['outcome'], string>> = {
  wrapper: 'It repeats the usage of the calls beneath it, which are billed themselves.',
  duplicate: 'It is a second record of a call that is billed on another span.',
  refused: 'The provider refused the request, and produced nothing.',
}

export async function runDetail(context: QueryContext, id: string): Promise<RunDetail> {
  const { db, settings } = context
  const found = await requireId(db, id)
  const steps = await readSteps(db, found)
  const prices = Object.fromEntries(await readPriceCards(context, steps))
  const nodes = inTreeOrder(steps)
  const began = steps[0]?.start_ms ?? 0
  return {
    ...summaryOf(found, steps, settings.timezone),
    time: timeSplitOf(nodes),
    tools: toolsOf(steps),
    prices,
    spans: nodes.map((node) => spanOf(node, began, prices)),
  }
}

function spanOf(node: Node, began: number, prices: RunDetail['prices']): RunSpan {
  const { step, depth, descendants, subtreeCost } = node
  const { trace_id, span_id, name, kind, duration_ms, outcome, details, cost_usd, claimed_cost_usd } = step
  const { input_preview: input = null, output_preview: output = null } = details
  const reason = NOT_BILLED[outcome]
  return {
    trace_id,
    span_id,
    parent_span_id: step.parent_span_id || null,
    title: titleOf(step, node.parent),
    name,
    kind,
    step: step.step,
    agent: step.agent || null,
    depth,
    descendants,
    offset_ms: step.start_ms - began,
    duration_ms,
    error: step.failed ? (details.error_type ?? 'error') : null,
    cost_usd,
    subtree_cost_usd: formatUsd(subtreeCost),
    ...(step.calls > 0 && { call: callOf(step) }),
    ...(toolRunsOf(step) > 0 && { tool: toolRunOf(step) }),
    ...(outcome === 'billed' && { charges: chargesOf(step, prices) }),
    ...(reason && { not_billed: { outcome, reason, billed_span_id: step.billed_span_id || null, claimed_cost_usd } }),
    ...((input || output) && { previews: { input, output } }),
  }
}

function titleOf(step: RunStep, parent: Node | null): string {
  const works = step.outcome === 'billed' || step.outcome === 'refused' || toolRunsOf(step) > 0
  const isAgent = step.kind === 'agent' || step.summed_calls > 1 || (!works && step.agent !== parent?.step.agent)
  if (isAgent) return step.agent || step.name
  return (works && ((step.kind === 'tool' && step.tool) || step.step)) || step.name
}

function hashText(hash: number): string | null {
  return hash ? hash.toString(16).padStart(8, '0') : null
}

function callOf(step: RunStep): SpanCall {
  const { input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, price_status, details } = step
  const cycles = Math.max(1, step.summed_calls)
  return {
    model: step.model || null,
    provider: step.provider || null,
    cycles,
    input_tokens,
    cache_read_tokens,
    cache_write_tokens,
    output_tokens,
    context_tokens: Number(details.context_tokens ?? Math.round(promptTokensOf(step) / cycles)),
    context_window: Number(details.context_max_tokens ?? step.context_window) || null,
    first_token_ms: step.first_token_ms || null,
    prompt_hash: step.input_hash === Number(details.tool_input_hash) ? null : hashText(step.input_hash),
    finish_reason: step.finish_reason || null,
    price_status,
    price_id: step.price_id || null,
  }
}

function toolRunOf(step: RunStep): SpanTool {
  const { details } = step
  return {
    name: toolOf(step),
    calls: toolRunsOf(step),
    input_hash: hashText(step.calls > 0 ? Number(details.tool_input_hash) : step.input_hash),
    input_summary: details.tool_input_summary ?? null,
    result_summary: details.tool_result_summary ?? null,
    result_bytes: step.output_bytes || null,
    exit_code: details.exit_code ?? null,
  }
}

function toolsOf(steps: readonly RunStep[]): AgentTools[] {
  const agents = new Map<string, { offered: Set<string>; used: Set<string> }>()
  for (const step of steps) {
    const tools = agents.get(step.agent) ?? { offered: new Set(), used: new Set() }
    agents.set(step.agent, tools)
    for (const name of step.details.tools_available?.split(',') ?? []) tools.offered.add(name)
    for (const name of [toolOf(step), ...(step.details.tools_called?.split(',') ?? [])]) if (name) tools.used.add(name)
  }
  return [...agents]
    .filter(([, { offered, used }]) => offered.size + used.size > 0)
    .map(([agent, { offered, used }]) => ({
      agent: agent || null,
      used: [...used],
      unused: [...offered].filter((name) => !used.has(name)),
    }))
}
