import type { Dialect } from '../dialect.ts'
import { countAsProvider } from '../provider-api.ts'
import { attribute, textOf } from '../values.ts'

/** Traccia, for Node and Python. It copies the provider's counts and records none for the cache. */
export const traccia: Dialect = {
  scope: /^(traccia|agent-tracing-sdk)/,
  marks: /^(llm\.usage\.prompt_tokens|governance\.event_type)$/,
  fields: {
    statedKind: ['span.type'],
    provider: ['llm.vendor'],
    prompt: ['llm.messages', 'llm.openai.messages', 'llm.prompt', 'function.args'],
    completion: ['llm.completion', 'llm.response', 'result'],
  },
  counts: {
    input: ['llm.usage.prompt_tokens', 'llm.usage.input_tokens'],
    output: ['llm.usage.completion_tokens', 'llm.usage.output_tokens'],
  },
  bookkeeping: /^(guardrail|governance|traccia)\.|^agent\.type$/,
  refine(facts, { attributes }) {
    countAsProvider(facts)
    facts.agent ||= textOf(attribute(attributes, 'agent.id'))
  },
}
