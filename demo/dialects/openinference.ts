import { promptTokens } from '../models.ts'
import { ANSWER_LENGTH, chatMessages, text } from './content.ts'
import type { Context, Dialect } from './dialect.ts'

const OPENAI = { name: 'OpenAI Chat Completions', scope: '@arizeai/openinference-instrumentation-openai' }
const ANTHROPIC = { name: 'Anthropic Messages', scope: '@arizeai/openinference-instrumentation-anthropic' }
const CORE_SCOPE = 'openinference-core'

function metadata({ agent, labels }: Context): string {
  return JSON.stringify({
    tenant_id: labels.tenant_id,
    business_type: labels.business_type,
    agent_run_id: labels.agent_run_id,
    user_tier: labels.user_tier,
    agent_version: agent.version,
    prompt_version: agent.promptVersion,
  })
}

/** OpenInference. Labels are JSON on every span, the agent is a span's name, and the prompt count includes the cache. */
export const openinference: Dialect = {
  agent: (context) => ({
    name: context.agent.name,
    scope: CORE_SCOPE,
    attributes: {
      'session.id': context.labels['session.id'],
      'user.id': context.labels['user.id'],
      metadata: metadata(context),
      'openinference.span.kind': 'AGENT',
      'output.value': context.prompts ? text(context.agent.spanId, ANSWER_LENGTH) : undefined,
    },
  }),

  call(call, context) {
    const { model, response } = call
    // Other providers are reached through their OpenAI-compatible endpoints.
    const { name, scope } = model.provider === 'anthropic' ? ANTHROPIC : OPENAI
    return {
      name,
      scope,
      attributes: {
        'session.id': context.labels['session.id'],
        'user.id': context.labels['user.id'],
        metadata: metadata(context),
        'openinference.span.kind': 'LLM',
        'llm.model_name': model.id,
        'llm.system': model.provider === 'anthropic' ? 'anthropic' : 'openai',
        'llm.provider': model.provider === 'gcp.gemini' ? 'google' : model.provider,
        'input.value': context.prompts ? `{"messages":${chatMessages(call.promptHash)}}` : undefined,
        'output.value': context.prompts && response ? text(call.spanId, ANSWER_LENGTH) : undefined,
        'llm.finish_reason': response?.finishReason,
        'llm.token_count.prompt': response && promptTokens(response.tokens),
        'llm.token_count.completion': response?.tokens.output,
        'llm.token_count.total': response && promptTokens(response.tokens) + response.tokens.output,
        'llm.token_count.prompt_details.cache_read': response?.tokens.cacheRead,
        'llm.token_count.prompt_details.cache_write': response?.tokens.cacheWrite || undefined,
      },
    }
  },

  action: (action, context) => ({
    name: action.name,
    scope: CORE_SCOPE,
    attributes: {
      'session.id': context.labels['session.id'],
      'user.id': context.labels['user.id'],
      metadata: metadata(context),
      'openinference.span.kind': action.kind === 'tool' ? 'TOOL' : 'RETRIEVER',
      'tool.name': action.kind === 'tool' ? action.name : undefined,
      'input.value': context.prompts ? action.input : undefined,
      'output.value': context.prompts ? action.summary : undefined,
    },
  }),
}
