import type { Dialect } from '../dialect.ts'
import { attribute } from '../values.ts'

/** Logs write `tool_name` where spans write `tool.name`. */
const spelled = (...keys: string[]): string[] => keys.flatMap((key) => [key, key.replaceAll('.', '_')])
const llm = (...names: string[]): string[] => names.flatMap((name) => [`llm.${name}`, `llm_${name}`, name])

const CACHE_READ = llm('cache_read_tokens', 'cache_read_input_tokens')
const CACHE_WRITE = llm('cache_creation_tokens', 'cache_write_tokens', 'cache_creation_input_tokens')
const STEP_TYPE = spelled('step.type')

/** The keys for agents that are instrumented by hand. Token counts are disjoint. */
export const plain: Dialect = {
  marks: /^(step[._](type|name|index)|(llm[._])?(input_tokens|cache_(read|creation|write)(_input)?_tokens))$/,
  fields: {
    statedKind: STEP_TYPE,
    requestModel: llm('model', 'model_name').filter((key) => key !== 'llm.model_name'),
    provider: ['llm_provider'],
    responseId: llm('response_id'),
    tier: spelled('llm.service_tier'),
    endpoint: llm('api_base', 'base_url'),
    cost: ['llm.cost.usd', ...llm('cost_usd', 'estimated_cost_usd')],
    tool: spelled('tool.name'),
    status: spelled('tool.result_status', 'tool.status'),
    errorType: ['error_type'],
    cycles: spelled('agent.cycle_count'),
    toolCalls: spelled('tool.call_count'),
    finishReason: ['llm_finish_reason', 'finish_reason', 'stop_reason'],
    firstTokenMs: llm('ttft_ms'),
    promptHash: llm('prompt_hash'),
    toolInput: spelled('tool.input', 'tool.args', 'tool.arguments'),
    toolResult: spelled('tool.result', 'tool.output'),
    toolResultBytes: spelled('tool.result_size_bytes', 'tool.result_size'),
    exitCode: ['exit_code', ...spelled('tool.exit_code', 'process.exit.code')],
    toolInputSummary: spelled('tool.input_summary'),
    toolResultSummary: spelled('tool.result_summary'),
    toolsAvailable: spelled('agent.tools_available'),
    toolsCalled: spelled('agent.tools_called'),
    delegatedTo: spelled('agent.delegated_to'),
    contextTokens: spelled('context.window_tokens', 'context.tokens'),
    contextMaxTokens: spelled('context.max_tokens'),
  },
  counts: {
    input: llm('input_tokens', 'prompt_tokens'),
    output: llm('output_tokens', 'completion_tokens'),
    total: spelled('llm.total_tokens'),
    cacheRead: [...CACHE_READ, ...llm('cached_tokens')],
    cacheWrite: CACHE_WRITE,
    cacheWrite1h: llm('cache_creation_1h_tokens'),
    reasoning: llm('reasoning_tokens'),
  },
  metadataPrefixes: ['metadata.'],
  bookkeeping: /^(level|event|total_spans)$/,
  refine(facts, { attributes }) {
    const has = (key: string): boolean => attribute(attributes, key) !== undefined
    facts.isPlainStep =
      facts.statedKind === '' || STEP_TYPE.some((key) => attribute(attributes, key) === facts.statedKind)
    // `cached_tokens` and the GenAI input count belong to conventions in which the input includes the cache.
    if (facts.counts.cacheRead > 0 || facts.counts.cacheWrite > 0) {
      facts.cacheOutside = (CACHE_READ.some(has) || CACHE_WRITE.some(has)) && !has('gen_ai.usage.input_tokens')
    }
  },
}
