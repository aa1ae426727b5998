import { promptTokens } from '../models.ts'
import type { Call, CallResponse } from '../run.ts'
import { genAiMessages } from './content.ts'
import { type Description, type Dialect, errorType } from './dialect.ts'

const scope = 'agent-platform'

/** The OpenTelemetry GenAI conventions, with plain keys for what they have no name for. Input includes the cache. */
export const genai: Dialect = {
  agent: ({ agent, labels, isRoot }) => ({
    name: `invoke_agent ${agent.name}`,
    scope,
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': agent.name,
      'gen_ai.agent.version': agent.version,
      prompt_template_version: agent.promptVersion,
      'agent.tools_available': agent.toolsAvailable,
      ...(isRoot ? labels : undefined),
    },
  }),

  call(call, { prompts }) {
    const { model, response } = call
    return {
      name: `chat ${model.id}`,
      scope,
      attributes: {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': model.provider,
        'gen_ai.request.model': model.id,
        'gen_ai.response.model': response && model.id,
        'gen_ai.response.id': response?.id,
        'gen_ai.response.finish_reasons': response && [response.finishReason],
        'gen_ai.usage.input_tokens': response && promptTokens(response.tokens),
        'gen_ai.usage.cache_read.input_tokens': response?.tokens.cacheRead,
        'gen_ai.usage.cache_creation.input_tokens': response?.tokens.cacheWrite || undefined,
        'gen_ai.usage.output_tokens': response?.tokens.output,
        'gen_ai.input.messages': prompts ? genAiMessages('user', call.promptHash) : undefined,
        'gen_ai.output.messages': prompts && response ? genAiMessages('assistant', call.spanId) : undefined,
        'error.type': errorType(call),
        'step.name': call.step,
        'llm.prompt_hash': `sha256:${call.promptHash}`,
        ttft_ms: response?.firstTokenMs,
        'context.max_tokens': model.contextTokens,
      },
    }
  },

  action(action) {
    const isTool = action.kind === 'tool'
    const operation = isTool ? 'execute_tool' : 'retrieval'
    return {
      name: `${operation} ${action.name}`,
      scope,
      attributes: {
        'gen_ai.operation.name': operation,
        'gen_ai.tool.name': isTool ? action.name : undefined,
        'gen_ai.tool.call.arguments': isTool ? action.input : undefined,
        'gen_ai.data_source.id': isTool ? undefined : action.name,
        'error.type': action.failed ? 'timeout' : undefined,
        'step.name': action.name,
        'tool.result_size_bytes': action.resultBytes,
        'tool.result_summary': action.summary,
      },
    }
  },
}

/** The span that the Anthropic client records by itself, beneath whatever else describes the call. */
export function anthropicClientCall({ model }: Call, { id, tokens }: CallResponse): Description {
  return {
    name: 'anthropic.messages.create',
    scope: 'com.anthropic.sdk.typescript',
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': model.provider,
      'gen_ai.request.model': model.id,
      'gen_ai.response.model': model.id,
      'gen_ai.response.id': id,
      'gen_ai.usage.input_tokens': promptTokens(tokens),
      'gen_ai.usage.cache_read.input_tokens': tokens.cacheRead,
      'gen_ai.usage.cache_write.input_tokens': tokens.cacheWrite,
      'gen_ai.usage.output_tokens': tokens.output,
    },
  }
}
