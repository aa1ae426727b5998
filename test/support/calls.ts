import type { Attributes, SpanSpec } from '../../demo/otlp.ts'

/** Round prices, so that a test can say what a call costs: a dollar buys a million input tokens. */
export const DOLLAR_PRICES = `prices:
  - { model: 'model-*', rates: { input: 1, cache_read: 0.1, output: 2 } }
`

let made = 0

/** A call in a trace of its own that costs so many dollars of input. The time is in UTC unless it says otherwise. */
export function callCosting(dollars: number, at: string | number, attributes: Attributes = {}): SpanSpec {
  made += 1
  return {
    traceId: `costing-${made}`,
    spanId: 'call',
    name: 'chat',
    startMs: new Date(at).getTime(),
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'model-a',
      'gen_ai.usage.input_tokens': Math.round(dollars * 1e6),
      'gen_ai.usage.output_tokens': 0,
      ...attributes,
    },
  }
}
