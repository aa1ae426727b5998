import type { Dialect } from '../dialect.ts'
import { attribute, textOf } from '../values.ts'

const usage = (...names: string[]): string[] => names.map((name) => `gen_ai.usage.${name}`)

/** OpenTelemetry's GenAI conventions, in old, new and borrowed spellings. Input includes the cache. */
export const genAi: Dialect = {
  marks: /^gen_ai\.usage\.cost\.currency$/,
  fields: {
    statedKind: ['gen_ai.operation.name'],
    requestModel: ['gen_ai.request.model'],
    responseModel: ['gen_ai.response.model'],
    provider: ['gen_ai.provider.name', 'gen_ai.system'],
    responseId: ['gen_ai.response.id'],
    tier: ['gen_ai.response.service_tier', 'openai.response.service_tier', 'gen_ai.openai.response.service_tier'],
    requestTier: ['gen_ai.request.service_tier', 'openai.request.service_tier', 'gen_ai.openai.request.service_tier'],
    endpoint: ['server.address', 'gen_ai.openai.api_base', 'gen_ai.endpoint', 'url.full', 'http.url'],
    cost: usage('cost', 'cost.amount'),
    agent: ['gen_ai.agent.name', 'gen_ai.agent.id'],
    tool: ['gen_ai.tool.name'],
    status: ['gen_ai.tool.status'],
    errorType: ['error.type'],
    finishReason: ['gen_ai.response.finish_reasons', 'gen_ai.response.finish_reason', 'gen_ai.response.stop_reason'],
    firstTokenSeconds: ['gen_ai.response.time_to_first_chunk', 'gen_ai.server.time_to_first_token'],
    prompt: ['gen_ai.input.messages', 'gen_ai.prompt', 'gen_ai.retrieval.query.text'],
    completion: ['gen_ai.output.messages', 'gen_ai.completion', 'gen_ai.retrieval.documents'],
    toolInput: ['gen_ai.tool.call.arguments'],
    toolResult: ['gen_ai.tool.call.result'],
    toolsAvailable: ['gen_ai.agent.tools', 'gen_ai.tool.definitions'],
  },
  counts: {
    input: usage('input_tokens', 'prompt_tokens'),
    output: usage('output_tokens', 'completion_tokens'),
    total: usage('total_tokens'),
    cacheRead: usage(
      'cache_read.input_tokens',
      'cache_read_input_tokens',
      'cache_read_tokens',
      'input_tokens.cached',
      'input_tokens.cache_read',
      'cached_tokens',
      'cached_input_tokens',
      'input_cached_tokens',
      'prompt_tokens_details.cached_tokens',
      'input_tokens_details.cached_tokens',
    ),
    cacheWrite: usage(
      'cache_write.input_tokens',
      'cache_creation.input_tokens',
      'cache_write_input_tokens',
      'cache_creation_input_tokens',
      'cache_write_tokens',
      'cache_creation_tokens',
      'input_tokens.cache_write',
    ),
    cacheWrite5m: usage('cache_creation.5m_input_tokens'),
    cacheWrite1h: usage('cache_creation.1h_input_tokens', 'cache_creation.ephemeral_1h_input_tokens'),
    reasoning: usage(
      'reasoning.output_tokens',
      'reasoning_tokens',
      'output_tokens.reasoning',
      'thoughts_tokens',
      'completion_tokens_details.reasoning_tokens',
    ),
    inputAudio: usage('audio.input_tokens', 'audio_input_tokens'),
    inputImage: usage('image.input_tokens'),
    cacheReadAudio: usage('audio.cache_read.input_tokens'),
    cacheReadImage: usage('image.cache_read.input_tokens'),
    outputAudio: usage('audio.output_tokens', 'audio_output_tokens'),
    outputImage: usage('image.output_tokens'),
    webSearches: usage('web_search_requests', 'server_tool_use.web_search_requests'),
  },
  pieces: {
    promptPieces: /^gen_ai\.prompt\.\d+\..*(content|arguments)$/,
    completionPieces: /^gen_ai\.completion\.\d+\..*(content|arguments)$/,
  },
  renames: { 'gen_ai.workflow.name': 'workflow.name' },
  bookkeeping: /^(gen_ai|openai)\./,
  refine(facts, { attributes }) {
    if (textOf(attribute(attributes, 'gen_ai.usage.cost.currency')).toUpperCase() !== 'USD') facts.cost = null
  },
}
