import type { Attributes, SpanSpec } from '../../demo/otlp.ts'
import { DAY_MS } from '../../schema/calendar.ts'

/** Day 0 is the Monday of the earlier week, and day 7 that of the week to explain. */
export const MONDAY = Date.UTC(2026, 8, 7)
export const WEEK = { period: '2026-W38' }

export interface Call {
  /** From the root down. */
  agents?: string[]
  step?: string
  model?: string
  input?: number
  cached?: number
  written?: number
  output?: number
  attributes?: Attributes
  /** Makes it a tool call. */
  tool?: string
}

export interface Runs {
  count: number
  calls: Call[]
  labels?: Attributes
}

/** The spans of each day's runs, under the tag `case`, so that many stories can share a warehouse. */
export function story(name: string, onDay: (day: number) => Runs[], firstDay = 0, days = 14): SpanSpec[] {
  return Array.from({ length: days - firstDay }, (_, index) => firstDay + index).flatMap((day) =>
    onDay(day).flatMap(({ count, calls, labels }, kind) =>
      Array.from({ length: count }, (_, run) => {
        const traceId = `${name} ${day} ${kind} ${run}`
        const startMs = MONDAY + day * DAY_MS + 9 * 3_600_000 + run * 60_000
        const attributes = { case: name, business_type: 'refund', tenant_id: 'acme', ...labels }
        const spans = calls.flatMap((call, index) => spansOf(call, `${index}`, startMs + 2000 * index))
        return [{ spanId: 'root', startMs, attributes }, ...spans].map((span) => ({ ...span, traceId }))
      }).flat(),
    ),
  )
}

function spansOf(call: Call, id: string, startMs: number): SpanSpec[] {
  const { agents = ['triage'], step = 'answer', model = 'gpt-4o', input = 2000, output = 200, tool } = call
  const parents = ['root', ...agents.map((_, depth) => `${id} ${depth}`)]
  const usage = {
    'llm.model': model,
    'llm.input_tokens': input,
    'llm.cache_read_tokens': call.cached,
    'llm.cache_creation_tokens': call.written,
    'llm.output_tokens': output,
  }
  return [
    ...agents.map((agent, depth) => ({
      spanId: parents[depth + 1],
      parentId: parents[depth],
      startMs,
      attributes: { 'agent.id': agent },
    })),
    {
      spanId: id,
      parentId: parents.at(-1),
      startMs,
      attributes: { 'step.name': step, ...(tool ? { 'tool.name': tool } : usage), ...call.attributes },
    },
  ]
}
