import type { Dialect } from '../dialect.ts'
import type { Facts } from '../facts.ts'
import { setRole } from '../kind.ts'
import { dig, textOf } from '../values.ts'

const BUILT_IN_RUNNABLE = /^(Runnable|Channel|Branch|LangGraph$|__)|Prompt|Parser/

/** LangChain and LangGraph, whose metadata arrives through OpenInference, Langfuse or OpenLLMetry. */
export const langChain: Dialect = {
  marks: /^(lc_agent_name|langgraph_node)$/,
  metadataFields: {
    graphAgent: ['lc_agent_name'],
    graphPath: ['langgraph_checkpoint_ns'],
    step: ['langgraph_node'],
    provider: ['ls_provider'],
    requestModel: ['ls_model_name'],
  },
  renames: { langgraph_step: 'step.index', thread_id: 'gen_ai.conversation.id' },
  bookkeeping: /^(ls_|lc_|langgraph_|__pregel)/,
  refine(facts, { name }) {
    if (facts.kind === 'agent' && name === 'agent' && facts.step === name) {
      // A node of that name is the model's turn, which carriers mistake for an agent.
      setRole(facts, 'chain')
      facts.agent = ''
    }
    if (isAgentRoot(facts, name)) {
      setRole(facts, 'invoke_agent')
      facts.agent = facts.step === '' ? facts.graphAgent : name
    } else if (!facts.graphPath.includes('|')) {
      // In a nested graph the name can be the outer agent's, so there the graph's root span is left to say.
      facts.agent ||= facts.graphAgent
    }
  },
}

/** The span around an agent's graph: outside any node, named after the agent, or given messages by a tool. */
function isAgentRoot(facts: Facts, name: string): boolean {
  if (facts.graphAgent === '' || facts.kind === 'call' || facts.kind === 'tool' || facts.kind === 'retrieval') {
    return false
  }
  if (facts.step === '' || name === facts.graphAgent) return true
  const insideTool = facts.step === 'tools' && name !== 'tools' && !BUILT_IN_RUNNABLE.test(name)
  return insideTool && (facts.prompt === null || textOf(facts.prompt).startsWith('{"messages"'))
}

/** The parts of a LangChain result that repeat the provider's response; `undefined` for any other payload. */
export function langChainBodies(result: unknown): unknown[] | undefined {
  const message = dig(result, 'generations', 0, 0, 'message')
  if (message === undefined) return undefined
  const fields = dig(message, 'kwargs') ?? message
  const summary = dig(result, 'llmOutput') ?? dig(result, 'llm_output')
  return [dig(fields, 'response_metadata'), dig(fields, 'additional_kwargs'), fields, summary]
}
