import { DEFAULT_START_MS, type SpanSpec } from '../../demo/otlp.ts'

/** gpt-4o costs $2.50 a million input tokens and $10 a million output tokens, so the default call is $0.0035. */
export function call(
  spanId: string,
  spec: Partial<SpanSpec> & { input?: number | null; output?: number } = {},
): SpanSpec {
  const { input = 1000, output = 100, attributes, ...rest } = spec
  const usage = input === null ? {} : { 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output }
  return {
    spanId,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': 'gpt-4o',
      ...usage,
      ...attributes,
    },
    ...rest,
  }
}

export function agent(spanId: string, { attributes, ...rest }: Partial<SpanSpec> = {}): SpanSpec {
  return {
    spanId,
    attributes: { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': spanId, ...attributes },
    ...rest,
  }
}

export function tool(spanId: string, { attributes, ...rest }: Partial<SpanSpec> = {}): SpanSpec {
  return {
    spanId,
    attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': spanId, ...attributes },
    ...rest,
  }
}

/** Seconds after the default start. */
export function during(from: number, to: number) {
  return { startMs: DEFAULT_START_MS + from * 1000, endMs: DEFAULT_START_MS + to * 1000 }
}
