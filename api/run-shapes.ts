import { z } from '@hono/zod-openapi'
import { count, dataDaysShape, label, sumsShape, usd } from './shapes.ts'

const optionalText = z.string().nullable()
const unpriced = sumsShape.unpriced_calls

export const runId = z.string().min(1).max(2000).describe('The id of a run, a trace or a session.')

type Bounded = z.ZodDefault<z.ZodCoercedNumber<string>>

export function pageParams(rows: number): { limit: Bounded; offset: Bounded } {
  return {
    limit: z.coerce.number<string>().int().min(1).max(100_000).default(rows),
    offset: z.coerce.number<string>().int().min(0).max(1_000_000).default(0),
  }
}

export const periodShape = {
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  expired_days: count.describe('Days of the period whose spans have expired. Their runs are left out.'),
  data_days: dataDaysShape,
}

const runShape = {
  session: label,
  tenant: label,
  business_type: label,
  route: label,
  start_time: z.string(),
  duration_ms: count,
  steps: count.describe('Model calls, tool runs and retrievals.'),
  errors: count.describe('Spans that failed.'),
}

export const runList = z.object({
  ...periodShape,
  group: z.enum(['run', 'session']),
  total: z.object({ rows: count, runs: count, unpriced_calls: unpriced, cost_usd: usd }),
  runs: z.array(
    z.object({
      run: z.string().describe("Of a session: its first run's id."),
      ...runShape,
      runs: count,
      calls: count,
      unpriced_calls: unpriced,
      cost_usd: usd,
    }),
  ),
})

export const runCosts = z.object({
  ...periodShape,
  by: z.string(),
  total_rows: count,
  rows: z.array(
    z
      .looseObject({ runs: count, unpriced_runs: count, cost_usd: usd, mean_usd: usd, median_usd: usd, p95_usd: usd })
      .describe('The figures, and a key for the dimension.'),
  ),
})

const summary = z.object({
  id: z.string(),
  kind: z.enum(['run', 'trace', 'session']),
  runs: z.array(z.string()),
  traces: count,
  timezone: z.string(),
  ...runShape,
  ...sumsShape,
})

const span = z.object({
  trace_id: z.string(),
  span_id: z.string(),
  parent_span_id: optionalText,
  title: z.string().describe('Its agent, tool or step; else its name.'),
  name: z.string(),
  kind: z.string(),
  step: z.string(),
  agent: label,
  depth: count,
  descendants: count.describe('That many spans follow it, and lie beneath it.'),
  offset_ms: count,
  duration_ms: count,
  error: optionalText,
  cost_usd: usd,
  subtree_cost_usd: usd,
  call: z.looseObject({}).optional().describe('Model, tokens by class, context, prompt hash and finish reason.'),
  tool: z.looseObject({}).optional().describe('Name, input hash, summaries, result size and exit code.'),
  charges: z
    .array(z.object({ unit: z.string(), count, rate: usd.nullable(), per: count, cost_usd: usd }))
    .optional()
    .describe('The arithmetic: count × rate / per, adding up to cost_usd.'),
  not_billed: z
    .object({ outcome: z.string(), reason: z.string(), billed_span_id: optionalText, claimed_cost_usd: usd })
    .optional(),
  previews: z.object({ input: optionalText, output: optionalText }).optional(),
})

export const runDetail = summary.extend({
  time: z.object({ retrieval_ms: count, first_token_ms: count, generation_ms: count, tools_ms: count }),
  tools: z.array(z.object({ agent: label, used: z.array(z.string()), unused: z.array(z.string()) })),
  prices: z.record(z.string(), z.looseObject({})).describe('The rate cards that its calls name, by id.'),
  spans: z.array(span),
})

const side = z
  .object({
    cycles: count,
    tool_calls: count,
    errors: count,
    prompt_tokens: count,
    output_tokens: count,
    result_bytes: count,
    unpriced_calls: unpriced,
    cost_usd: usd,
  })
  .nullable()

const compared = z.array(z.object({ agent: label, name: optionalText, a: side, b: side, change_usd: usd }))

export const comparison = z.object({
  a: summary,
  b: summary,
  baseline: optionalText.describe('When one run was given: how a was chosen. That run is then b.'),
  change_usd: usd.describe('From a to b.'),
  by_agent: compared,
  by_step: compared,
  by_tool: compared,
})
