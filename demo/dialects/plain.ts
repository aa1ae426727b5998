import { promptTokens } from '../models.ts'
import { chatMessages } from './content.ts'
import { type Dialect, errorType } from './dialect.ts'

const scope = 'agent-runtime'

/** A hand-instrumented agent using spanledger's own keys. Input excludes the cache. */
export const plain: Dialect = {
  agent: ({ agent, labels, isRoot }) => ({
    name: 'agent.run',
    scope,
    attributes: {
      'agent.id': agent.name,
      'agent.version': agent.version,
      prompt_template_version: agent.promptVersion,
      'agent.tools_available': agent.toolsAvailable,
      ...(isRoot ? labels : undefined),
    },
  }),

  call(call, { labels, prompts }, index) {
    const { response } = call
    return {
      name: 'agent.step.execute',
      scope,
      attributes: {
        agent_run_id: labels.agent_run_id,
        'step.index': index,
        'step.type': 'llm_call',
        'step.name': call.step,
        'llm.model': call.model.id,
        'llm.input_tokens': response?.tokens.input,
        'llm.cache_read_tokens': response?.tokens.cacheRead,
        'llm.cache_creation_tokens': response?.tokens.cacheWrite,
        'llm.output_tokens': response?.tokens.output,
        'llm.prompt_hash': `sha256:${call.promptHash}`,
        'llm.prompt': prompts ? chatMessages(call.promptHash) : undefined,
        ttft_ms: response?.firstTokenMs,
        'context.window_tokens': response && promptTokens(response.tokens),
        'context.max_tokens': call.model.contextTokens,
        'error.type': errorType(call),
      },
      events: response && [
        {
          name: 'llm.response.received',
          timeMs: call.startMs + response.firstTokenMs,
          attributes: { finish_reason: response.finishReason },
        },
      ],
    }
  },

  action: (action, { labels }, index) => ({
    name: 'agent.step.execute',
    scope,
    attributes: {
      agent_run_id: labels.agent_run_id,
      'step.index': index,
      'step.type': action.kind === 'tool' ? 'tool_call' : 'retrieval',
      'step.name': action.name,
      'tool.name': action.name,
      'tool.input': action.input,
      'tool.result_size_bytes': action.resultBytes,
      'tool.result_summary': action.summary,
      exit_code: action.failed ? 1 : 0,
    },
  }),
}
