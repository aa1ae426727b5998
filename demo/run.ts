import type { Model, Tokens } from './models.ts'

/** What really happened in a run, before any library has described it. */
export interface Run {
  traceId: string
  labels: RunLabels
  agent: Agent
}

/** Under the names of the plain dialect, which every library can carry as metadata. */
export type RunLabels = {
  tenant_id?: string
  business_type?: string
  agent_run_id?: string
  'session.id'?: string
  'user.id'?: string
  user_tier?: string
}

export interface Timed {
  spanId: string
  startMs: number
  endMs: number
  failed?: boolean
}

export interface Agent extends Timed {
  name: string
  version: string
  promptVersion: string
  model: Model
  toolsAvailable: string[]
  turns: Turn[]
}

/** One prompt, sent until an answer is kept, and the actions that the answer asks for. */
export interface Turn extends Timed {
  calls: Call[]
  actions: Action[]
}

export interface Call extends Timed {
  step: string
  model: Model
  promptHash: string
  /** Absent when the provider refused the request, which is then not billed. */
  response?: CallResponse
}

export interface CallResponse {
  id: string
  tokens: Tokens
  finishReason: 'stop' | 'tool_calls' | 'length' | 'error'
  firstTokenMs: number
  /** Set when the provider's client records the call too, in a span of its own. */
  clientSpanId?: string
}

export interface Action extends Timed {
  kind: 'tool' | 'retrieval'
  name: string
  input: string
  resultBytes: number
  summary: string
  delegate?: Agent
}

/** Every call of an agent and of those it delegates to, with the agents from the root down to it. */
export function visitCalls(agent: Agent, visit: (call: Call, path: string) => void, path = agent.name): void {
  for (const turn of agent.turns) {
    for (const call of turn.calls) visit(call, path)
    for (const { delegate } of turn.actions) if (delegate) visitCalls(delegate, visit, `${path} > ${delegate.name}`)
  }
}
