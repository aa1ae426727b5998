import type { SpanKind } from '../span.ts'
import { hasTokens } from './counts.ts'
import type { Facts } from './facts.ts'
import { memoize } from './values.ts'

/** Each operation, its kind, and the other words that libraries have for it. */
const OPERATIONS: [operation: string, kind: SpanKind, synonyms: string][] = [
  ['chat', 'call', 'llm llm_call llm_request model model_call chat_model generation completion acompletion responses'],
  ['generate_content', 'call', ''],
  ['text_completion', 'call', ''],
  ['embeddings', 'call', 'embedding aembedding embedder embed'],
  ['execute_tool', 'tool', 'tool tool_call tool_use mcp_tool_call'],
  ['invoke_agent', 'agent', 'agent agent_run flow'],
  ['retrieval', 'retrieval', 'retriever retrieve vectordb'],
  ['invoke_workflow', 'other', 'workflow workflow_run'],
  ['agent_step', 'other', 'model_step execute_event_loop_cycle execute_agent_loop_cycle'],
  ['chain', 'other', ''],
  ['task', 'other', ''],
  ['create_agent', 'other', ''],
  ['model_generation', 'other', ''],
  ['guardrail', 'other', ''],
  ['evaluator', 'other', ''],
]

interface Role {
  kind: SpanKind | null
  operation: string
}

const ROLES = new Map<string, Role>(
  OPERATIONS.flatMap(([operation, kind, synonyms]) =>
    `${operation} ${synonyms}`
      .trim()
      .split(' ')
      .map((word): [string, Role] => [word, { kind, operation }]),
  ),
)

/** A word that is not listed names the operation if it is a plain word, and leaves the kind to the evidence. */
const roleOf = memoize((stated): Role => {
  const word = stated.toLowerCase().replaceAll('"', '')
  const isOperation = /^[a-z_]{1,40}$/.test(word) && !/^(span|unknown|generic|event)$/.test(word)
  return ROLES.get(word) ?? { kind: null, operation: isOperation ? word : '' }
})

/** Sets the kind and the operation from a library's word for them. */
export function setRole(facts: Facts, word: string): void {
  const role = roleOf(word)
  facts.kind = role.kind
  facts.operation = role.operation
  facts.isPlainStep = false
}

const RUN_NAME = /(^|[^a-z])(agent|run|workflow|chain|crew|session|pipeline|graph)([^a-z]|$)/i
const TOOL_NAME = /^(?:(?:call|run|execute)[ _])?tool(?: call)?: *(\S+)$/i
const CALL_NAME = /step|llm|chat|completion|generat|model|embed/i

/** The last word on the kind: the library's, else what the span's contents suggest. */
export function settleKind(facts: Facts, name: string): SpanKind {
  const hasModel = facts.requestModel !== '' || facts.responseModel !== ''
  const spent = hasTokens(facts.counts) && (hasModel || facts.cost !== null)
  if (facts.kind !== null) return facts.isPlainStep && spent ? 'call' : facts.kind
  if (hasModel && facts.responseId !== '') return 'call'
  if (!hasModel && !hasTokens(facts.counts)) {
    facts.tool ||= TOOL_NAME.exec(name)?.[1] ?? ''
    return facts.tool === '' ? 'other' : 'tool'
  }
  if (facts.statedKind === '' && RUN_NAME.test(name) && !CALL_NAME.test(name)) return 'agent'
  if (spent) return 'call'
  if (facts.tool !== '') return 'tool'
  return hasModel && facts.provider !== '' && facts.statedKind === '' ? 'call' : 'other'
}

export function operationOf(facts: Facts, kind: SpanKind): string {
  if (facts.operation !== '') return facts.operation
  if (kind === 'call') return /embed/i.test(facts.requestModel || facts.responseModel) ? 'embeddings' : 'chat'
  if (kind === 'tool') return 'execute_tool'
  return kind === 'agent' ? 'invoke_agent' : ''
}
