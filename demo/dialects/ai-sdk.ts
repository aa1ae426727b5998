import { promptTokens } from '../models.ts'
import type { AttributeValue } from '../otlp.ts'
import type { Call } from '../run.ts'
import { ANSWER_LENGTH, chatMessages, genAiMessages, text } from './content.ts'
import { type Context, type Description, type Dialect, ownTokens } from './dialect.ts'

type OpenAttributes = Record<string, AttributeValue | undefined>

const PROVIDERS = {
  anthropic: 'anthropic.messages',
  openai: 'openai.chat',
  'gcp.gemini': 'google.generative-ai',
  vllm: 'vllm.chat',
}

function finishReason({ response }: Call): string | undefined {
  return response?.finishReason === 'tool_calls' ? 'tool-calls' : response?.finishReason
}

/** Adds the application's metadata under a prefix. A sub-agent does not inherit the run's labels. */
function metadataWriter(prefix: string): (context: Context, attributes: OpenAttributes) => OpenAttributes {
  // Building each key anew would take longer than encoding the span.
  const keys: Record<string, string> = {}
  const prefixed = (name: string): string => {
    keys[name] ??= prefix + name
    return keys[name]
  }
  return ({ agent, labels, isRoot }, attributes) => {
    attributes[prefixed('agent_version')] = agent.version
    attributes[prefixed('prompt_version')] = agent.promptVersion
    if (isRoot) for (const name in labels) attributes[prefixed(name)] = labels[name as keyof typeof labels]
    return attributes
  }
}

const withMetadata = metadataWriter('ai.telemetry.metadata.')
const withContext = metadataWriter('ai.settings.context.')

function operation(name: string, context: Context, attributes: OpenAttributes): Description {
  attributes['operation.name'] = `${name} ${context.agent.name}`
  attributes['ai.operationId'] = name
  attributes['ai.telemetry.functionId'] = context.agent.name
  return { name, scope: 'ai', attributes: withMetadata(context, attributes) }
}

/** AI SDK 6. `ai.streamText` repeats the sum of its own calls, and input includes the cache. */
export const aiSdk6: Dialect = {
  agent(context) {
    const { agent, prompts } = context
    const tokens = ownTokens(agent)
    return operation('ai.streamText', context, {
      'ai.model.provider': PROVIDERS[agent.model.provider],
      'ai.model.id': agent.model.id,
      'ai.prompt': prompts ? `{"messages":${chatMessages(agent.spanId)}}` : undefined,
      'ai.response.finishReason': 'stop',
      'ai.usage.inputTokens': promptTokens(tokens),
      'ai.usage.inputTokenDetails.noCacheTokens': tokens.input,
      'ai.usage.inputTokenDetails.cacheReadTokens': tokens.cacheRead,
      'ai.usage.inputTokenDetails.cacheWriteTokens': tokens.cacheWrite || undefined,
      'ai.usage.outputTokens': tokens.output,
    })
  },

  call(call, context) {
    const { model, response } = call
    const prompt = response && promptTokens(response.tokens)
    return operation('ai.streamText.doStream', context, {
      'ai.model.provider': PROVIDERS[model.provider],
      'ai.model.id': model.id,
      'ai.prompt.messages': context.prompts ? chatMessages(call.promptHash) : undefined,
      'ai.response.text': context.prompts && response ? text(call.spanId, ANSWER_LENGTH) : undefined,
      'ai.response.finishReason': finishReason(call),
      'ai.response.msToFirstChunk': response?.firstTokenMs,
      'ai.usage.inputTokens': prompt,
      'ai.usage.inputTokenDetails.noCacheTokens': response?.tokens.input,
      'ai.usage.inputTokenDetails.cacheReadTokens': response?.tokens.cacheRead,
      'ai.usage.inputTokenDetails.cacheWriteTokens': response?.tokens.cacheWrite || undefined,
      'ai.usage.outputTokens': response?.tokens.output,
      'gen_ai.system': PROVIDERS[model.provider],
      'gen_ai.request.model': model.id,
      'gen_ai.response.id': response?.id,
      'gen_ai.usage.input_tokens': prompt,
      'gen_ai.usage.output_tokens': response?.tokens.output,
    })
  },

  action: (action, context) =>
    operation('ai.toolCall', context, {
      'ai.toolCall.name': action.name,
      'ai.toolCall.id': `call_${action.spanId}`,
      'ai.toolCall.args': context.prompts ? action.input : undefined,
      'ai.toolCall.result': context.prompts ? action.summary : undefined,
    }),
}

/** AI SDK 7. `invoke_agent` has a model and repeats its calls' usage under the same keys; a call has no labels. */
export const aiSdk7: Dialect = {
  agent(context) {
    const { agent, prompts } = context
    const tokens = ownTokens(agent)
    return {
      name: `invoke_agent ${agent.model.id}`,
      scope: 'gen_ai',
      attributes: withContext(context, {
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.provider.name': agent.model.provider,
        'gen_ai.request.model': agent.model.id,
        'gen_ai.agent.name': agent.name,
        'gen_ai.input.messages': prompts ? genAiMessages('user', agent.spanId) : undefined,
        'gen_ai.response.finish_reasons': ['stop'],
        'gen_ai.usage.input_tokens': promptTokens(tokens),
        'gen_ai.usage.output_tokens': tokens.output,
        'gen_ai.usage.cache_read.input_tokens': tokens.cacheRead,
        'gen_ai.usage.cache_creation.input_tokens': tokens.cacheWrite || undefined,
      }),
    }
  },

  turn: (context, index) => ({
    name: `step ${index}`,
    scope: 'gen_ai',
    attributes: withContext(context, { 'gen_ai.operation.name': 'agent_step' }),
  }),

  call(call, { prompts }) {
    const { model, response } = call
    const reason = finishReason(call)
    return {
      name: `chat ${model.id}`,
      scope: 'gen_ai',
      attributes: {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': model.provider,
        'gen_ai.request.model': model.id,
        'gen_ai.input.messages': prompts ? genAiMessages('user', call.promptHash) : undefined,
        'gen_ai.response.finish_reasons': reason && [reason],
        'gen_ai.response.id': response?.id,
        'gen_ai.response.model': response && model.id,
        'gen_ai.usage.input_tokens': response && promptTokens(response.tokens),
        'gen_ai.usage.output_tokens': response?.tokens.output,
        'gen_ai.usage.cache_read.input_tokens': response?.tokens.cacheRead,
        'gen_ai.usage.cache_creation.input_tokens': response?.tokens.cacheWrite || undefined,
        'gen_ai.output.messages': prompts && response ? genAiMessages('assistant', call.spanId) : undefined,
      },
    }
  },

  action: (action, { prompts }) => ({
    name: `execute_tool ${action.name}`,
    scope: 'gen_ai',
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': action.name,
      'gen_ai.tool.call.id': `call_${action.spanId}`,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.arguments': prompts ? action.input : undefined,
      'gen_ai.tool.call.result': prompts ? action.summary : undefined,
    },
  }),
}
