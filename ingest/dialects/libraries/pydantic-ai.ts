import type { Dialect } from '../dialect.ts'
import { setRole } from '../kind.ts'
import { attribute, textOf } from '../values.ts'

const details = (...names: string[]): string[] => names.map((name) => `gen_ai.usage.details.${name}`)

/** Pydantic AI. Its `details` are the provider's own counts, beside totals that include them. */
export const pydanticAi: Dialect = {
  scope: /^pydantic-ai/,
  fields: { cost: ['operation.cost'], toolInput: ['tool_arguments'], toolResult: ['tool_response'] },
  counts: {
    uncached: details('input_tokens'),
    cacheRead: details('cache_read_tokens', 'cache_read_input_tokens', 'cached_content_tokens', 'cached_tokens'),
    cacheWrite: details('cache_write_tokens', 'cache_creation_input_tokens'),
    reasoning: details('reasoning_tokens', 'thoughts_tokens'),
    inputAudio: details('input_audio_tokens'),
    cacheReadAudio: details('cache_audio_read_tokens'),
    outputAudio: details('output_audio_tokens'),
  },
  bookkeeping: /^(pydantic_ai\.|tools$)/,
  refine(facts, { name, attributes }) {
    if (facts.kind !== null || !name.endsWith(' run')) return
    setRole(facts, 'invoke_agent')
    facts.agent ||= textOf(attribute(attributes, 'agent_name'))
  },
}
