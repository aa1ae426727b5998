import { ABSENT } from '../counts.ts'
import type { Dialect } from '../dialect.ts'
import { setRole } from '../kind.ts'
import { countAsProvider, providerApi } from '../provider-api.ts'
import { attribute, isObject, memoize, textOf } from '../values.ts'

const roleOf = memoize((operationId) => {
  if (/\.do(Generate|Stream)$/.test(operationId)) return 'chat'
  if (operationId.endsWith('.doEmbed')) return 'embeddings'
  if (operationId === 'ai.toolCall') return 'execute_tool'
  return /^ai\.(generate|stream)/.test(operationId) ? 'invoke_agent' : 'chain'
})

/** Vercel's AI SDK: the `ai.*` spans of versions 5 to 7, and what version 7 adds to GenAI spans. */
export const aiSdk: Dialect = {
  scope: /^gen_ai$/,
  marks: /^ai\.(operationId|response\.providerMetadata)$/,
  fields: {
    requestModel: ['ai.model.id'],
    responseModel: ['ai.response.model'],
    provider: ['ai.model.provider'],
    responseId: ['ai.response.id'],
    agent: ['ai.telemetry.functionId'],
    tool: ['ai.toolCall.name'],
    finishReason: ['ai.response.finishReason'],
    firstTokenMs: ['ai.response.msToFirstChunk'],
    prompt: ['ai.prompt.messages', 'ai.prompt', 'ai.values', 'ai.value'],
    completion: ['ai.response.text', 'ai.response.object', 'ai.response.toolCalls'],
    toolInput: ['ai.toolCall.args', 'ai.toolCall.input'],
    toolResult: ['ai.toolCall.result', 'ai.toolCall.output'],
    toolsAvailable: ['ai.prompt.tools'],
  },
  counts: {
    input: ['ai.usage.inputTokens', 'ai.usage.promptTokens', 'ai.usage.tokens'],
    output: ['ai.usage.outputTokens', 'ai.usage.completionTokens'],
    total: ['ai.usage.totalTokens'],
    uncached: ['ai.usage.inputTokenDetails.noCacheTokens'],
    cacheRead: ['ai.usage.inputTokenDetails.cacheReadTokens', 'ai.usage.cachedInputTokens'],
    cacheWrite: ['ai.usage.inputTokenDetails.cacheWriteTokens'],
    reasoning: ['ai.usage.outputTokenDetails.reasoningTokens', 'ai.usage.reasoningTokens'],
  },
  metadataPrefixes: ['ai.telemetry.metadata.', 'ai.settings.context.', 'ai.settings.runtimeContext.'],
  bookkeeping: /^(ai\.|(operation|resource)\.name$)/,
  response: {
    key: 'ai.response.providerMetadata',
    bodies: (byProvider) => (isObject(byProvider) ? Object.values(byProvider) : []),
  },
  refine(facts, raw) {
    if (facts.operation === 'agent_step') facts.numberStep(raw.name)
    const operationId = textOf(attribute(raw.attributes, 'ai.operationId'))
    if (operationId === '') return
    setRole(facts, roleOf(operationId))
    // Version 5 passes on each provider's own counts. Later versions add them up, and state the uncached input too.
    if (facts.counts.uncached !== ABSENT) return
    countAsProvider(facts)
    facts.reasoningOutside = providerApi(facts) === 'gemini'
  },
}
