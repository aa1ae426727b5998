import type { Dialect } from '../dialect.ts'
import { countAsProvider } from '../provider-api.ts'
import { attribute, textOf } from '../values.ts'

/** The Python instrumentations and the LangChain one add the cache to the input; these do not. */
const COPIES_PROVIDER_COUNTS = /^@traceloop\/instrumentation-(anthropic|bedrock)/

/** Traceloop's OpenLLMetry. */
export const openLlmetry: Dialect = {
  scope: COPIES_PROVIDER_COUNTS,
  marks: /^traceloop\.span\.kind$/,
  fields: {
    statedKind: ['llm.request.type', 'traceloop.span.kind'],
    agent: ['traceloop.association.properties.agent'],
    endpoint: ['openai.api_base'],
    finishReason: ['llm.response.finish_reason', 'llm.response.stop_reason', 'gen_ai.completion.0.finish_reason'],
    prompt: ['traceloop.entity.input'],
    completion: ['traceloop.entity.output'],
  },
  counts: { total: ['llm.usage.total_tokens'], reasoning: ['llm.usage.reasoning_tokens'] },
  metadataPrefixes: ['traceloop.association.properties.'],
  bookkeeping: /^traceloop\./,
  refine(facts, { scope, attributes }) {
    if (COPIES_PROVIDER_COUNTS.test(scope)) countAsProvider(facts)
    const entity = textOf(attribute(attributes, 'traceloop.entity.name'))
    if (facts.kind === 'agent') facts.agent = entity || facts.agent
    else if (facts.kind === 'tool') facts.tool ||= entity
    else if (facts.operation === 'task') facts.step ||= entity
  },
}
