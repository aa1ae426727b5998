import type { Dialect } from '../dialect.ts'
import { setRole } from '../kind.ts'

/** Google's Agent Development Kit. Cached and thinking tokens are only in the response. */
export const adk: Dialect = {
  scope: /^gcp\.vertex\.agent$/,
  marks: /^gcp\.vertex\.agent\.llm_response$/,
  fields: {
    prompt: ['gcp.vertex.agent.llm_request'],
    completion: ['gcp.vertex.agent.llm_response'],
    toolInput: ['gcp.vertex.agent.tool_call_args'],
    toolResult: ['gcp.vertex.agent.tool_response'],
  },
  renames: { 'gcp.vertex.agent.session_id': 'session.id' },
  bookkeeping: /^gcp\.(vertex|mcp)\./,
  response: { key: 'gcp.vertex.agent.llm_response', bodies: (response) => [response] },
  refine(facts, { name }) {
    if (facts.provider === 'gcp.vertex.agent') facts.provider = ''
    if (name === 'call_llm') setRole(facts, 'chat')
  },
}
