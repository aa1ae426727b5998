import type { Attributes, SpanSpec } from '../../demo/otlp.ts'

export const WEEK = { from: '2026-09-14', to: '2026-09-21' }
export const MONDAY = Date.parse(WEEK.from)
export const DAY = 86_400_000

/** A token of input costs a millionth of a dollar, and output costs nothing, so that sums can be done by eye. */
export const PRICES = `prices:
  - { model: model-a, rates: { input: 1, cache_read: 0.1, cache_write: 1.25, output: 0 } }
`

export type Move = Attributes & { failed?: boolean }

export function call(prompt: number, more: Move = {}): Move {
  return {
    'step.type': 'llm_call',
    'llm.model': 'model-a',
    'llm.input_tokens': prompt,
    'llm.output_tokens': 100,
    ...more,
  }
}

export function tool(name: string, input: string, bytes = 400, more: Move = {}): Move {
  return { 'step.type': 'tool_call', 'tool.name': name, 'tool.input': input, 'tool.result_size_bytes': bytes, ...more }
}

/** An agent's span with one child a second, each half a second long. */
export function agentRun(
  id: string,
  startMs: number,
  moves: Move[],
  labels: Attributes = {},
  { traceId = id, parentId = undefined as string | undefined } = {},
): SpanSpec[] {
  const root = String(labels['agent.id'] ?? 'clerk')
  return [
    {
      traceId,
      spanId: root,
      parentId,
      name: 'agent.run',
      startMs,
      endMs: startMs + moves.length * 1000,
      attributes: { agent_run_id: id, 'agent.id': root, 'step.type': 'agent', ...labels },
    },
    ...moves.map(({ failed, ...attributes }, index) => ({
      traceId,
      spanId: `${root} ${index}`,
      parentId: root,
      name: 'step',
      startMs: startMs + index * 1000,
      endMs: startMs + index * 1000 + 500,
      error: failed,
      attributes,
    })),
  ]
}
