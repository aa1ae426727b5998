import type { Facts } from './facts.ts'
import { memoize } from './values.ts'

/** Whose way of counting a response follows. Most other providers copy OpenAI's. */
type ProviderApi = 'anthropic' | 'bedrock' | 'gemini' | 'openai'

const apiOfProvider = memoize((provider): ProviderApi => {
  if (/anthropic/i.test(provider)) return 'anthropic'
  if (/bedrock|^aws|^amazon/i.test(provider)) return 'bedrock'
  return /google|gemini|gcp|vertex/i.test(provider) ? 'gemini' : 'openai'
})

const apiOfModel = memoize((model): ProviderApi => {
  if (/^arn:aws|^([a-z-]+\.)?(amazon|anthropic|meta|mistral|cohere|ai21|deepseek)\./i.test(model)) return 'bedrock'
  if (/^claude/i.test(model)) return 'anthropic'
  return /gemini/i.test(model) ? 'gemini' : 'openai'
})

export function providerApi(facts: Facts): ProviderApi {
  const byModel = apiOfModel(facts.requestModel || facts.responseModel)
  if (facts.provider === '') return byModel
  const stated = apiOfProvider(facts.provider)
  // Vertex AI serves Claude through Anthropic's API.
  return stated === 'gemini' && byModel === 'anthropic' ? byModel : stated
}

/** For libraries that copy the provider's input count: Anthropic and Bedrock leave the cache out of it. */
export function countAsProvider(facts: Facts): void {
  const api = providerApi(facts)
  facts.cacheOutside = api === 'anthropic' || api === 'bedrock'
}

/** What a total holds beyond the recorded counts. Gemini and Grok keep reasoning out of the output behind any API. */
export function remainderOf(facts: Facts): Facts['remainder'] {
  if (/gemini|grok/i.test(facts.responseModel || facts.requestModel)) return 'reasoning'
  const api = providerApi(facts)
  return api === 'bedrock' || api === 'anthropic' ? 'cacheRead' : null
}
