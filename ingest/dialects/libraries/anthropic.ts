import type { Dialect } from '../dialect.ts'

/** The tracing built into Anthropic's client. Unlike its API, it counts the cache as input. */
export const anthropic: Dialect = {
  fields: {
    tier: ['anthropic.response.service_tier', 'anthropic.usage.service_tier'],
    finishReason: ['anthropic.message.stop_reason'],
  },
  counts: {
    cacheWrite5m: ['anthropic.usage.cache_creation.ephemeral_5m_input_tokens'],
    cacheWrite1h: ['anthropic.usage.cache_creation.ephemeral_1h_input_tokens'],
    webSearches: ['anthropic.usage.server_tool_use.web_search_requests'],
  },
  bookkeeping: /^anthropic\./,
}
