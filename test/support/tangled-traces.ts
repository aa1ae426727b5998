import fc from 'fast-check'
import type { SpanSpec } from '../../demo/otlp.ts'
import { agent, call, tool } from './spans.ts'

/** Sunday night, so that runs cross a day and a week. */
const MIDNIGHT = Date.parse('2026-09-14T00:00:00Z')
const HOUR = 3_600_000

const maybe = <Value>(...values: Value[]) => fc.constantFrom(undefined, ...values)

const spanPlan = fc.record({
  kind: fc.constantFrom('call', 'call', 'call', 'agent', 'tool', 'sum'),
  parent: fc.nat(7),
  offset: fc.constantFrom(-70_000, -2_000, -1_000, 0, 500, 1_000, 59_000),
  duration: fc.constantFrom(0, 1_500, 3_000),
  input: fc.constantFrom(null, 1_000, 2_000),
  cached: maybe(400),
  scope: fc.constantFrom('first', 'second'),
  responseId: maybe('a', 'b'),
  model: fc.constantFrom('gpt-4o', 'gpt-4o', 'gpt-4o-mini', 'house-model'),
  tenant: maybe(undefined, undefined, 'acme', "O'Neil\t東京\\"),
  run: maybe(undefined, undefined, 'run-1', 'run-2'),
  step: maybe('plan', 'answer'),
  failed: fc.constantFrom(false, false, false, false, true),
  /** An earlier snapshot of the span, which may have started in another minute, or on another day. */
  snapshot: maybe(undefined, undefined, 0, -61_000),
  stray: maybe(undefined, 'copy'),
})

const tracePlan = fc.record({
  hour: fc.constantFrom(0, 0, 0, -30, 9, 20, 17 * 24),
  businessType: maybe('refund', 'support'),
  spans: fc.array(spanPlan, { minLength: 1, maxLength: 6 }),
})

/**
 * Spans drawn from few values, so that they often collide: wrappers, copies within and across traces, runs across
 * traces and days, snapshots, lost and cyclic parents.
 */
export const tangledTraces: fc.Arbitrary<SpanSpec[]> = fc
  .array(tracePlan, { minLength: 12, maxLength: 20 })
  .map((traces) =>
    traces.flatMap(({ hour, businessType, spans }, trace) =>
      spans.flatMap((plan, index) => {
        const startMs = MIDNIGHT + hour * HOUR + plan.offset
        const attributes = Object.entries({
          tenant_id: plan.tenant,
          agent_run_id: plan.run,
          business_type: index === 0 ? businessType : undefined,
          user_tier: plan.step && 'vip',
          'step.name': plan.step,
        })
        const callAttributes = Object.entries({
          'gen_ai.request.model': plan.model,
          'gen_ai.response.id': plan.responseId && `chatcmpl-${plan.responseId}${trace}`,
          'gen_ai.usage.cache_read.input_tokens': plan.input === null ? undefined : plan.cached,
        })
        const known = (entries: [string, unknown][]) =>
          Object.fromEntries(entries.filter(([, value]) => value !== undefined))
        const common = {
          traceId: `trace-${trace}`,
          parentId: index === 0 && plan.parent < 6 ? undefined : `span-${plan.parent % (spans.length + 1)}`,
          scope: plan.scope,
          startMs,
          endMs: startMs + plan.duration,
          error: plan.failed,
          attributes: known(attributes),
        }
        const id = `span-${index}`
        const asCall = call(id, { ...common, input: plan.input, attributes: known([...attributes, ...callAttributes]) })
        const summing = { ...common.attributes, 'gen_ai.usage.input_tokens': 3_000, 'gen_ai.usage.output_tokens': 200 }
        const span = {
          call: asCall,
          agent: agent(id, common),
          tool: tool(id, common),
          sum: agent(id, { ...common, attributes: summing }),
        }[plan.kind]

        const others: SpanSpec[] = []
        if (plan.snapshot !== undefined)
          others.push({ ...agent(id, common), startMs: startMs + plan.snapshot - 1, endMs: startMs - 1 })
        if (plan.stray && plan.kind === 'call') {
          const copy = {
            ...common,
            traceId: `stray-${trace}-${index}`,
            parentId: undefined,
            scope: 'client',
            attributes: known(callAttributes),
          }
          others.push(call('copy', { ...copy, input: plan.input, startMs: startMs - 20 }))
        }
        return [span, ...others]
      }),
    ),
  )
