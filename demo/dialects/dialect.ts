import type { Tokens } from '../models.ts'
import type { Attributes, EventSpec } from '../otlp.ts'
import type { Action, Agent, Call, RunLabels } from '../run.ts'

/** The part of a span that differs from one library to the next. */
export interface Description {
  name: string
  scope: string
  attributes: Attributes
  events?: EventSpec[]
}

export interface Context {
  agent: Agent
  labels: RunLabels
  isRoot: boolean
  /** Whether prompts, completions and tool results are recorded. */
  prompts: boolean
}

/** How one library describes each part of a run. An index counts from 1 within the agent. */
export interface Dialect {
  agent(context: Context): Description
  /** Only for a library that wraps each turn in a span. */
  turn?(context: Context, index: number): Description
  call(call: Call, context: Context, index: number): Description
  action(action: Action, context: Context, index: number): Description
}

/** The sum of an agent's own calls, which some libraries repeat on the agent's span. */
export function ownTokens(agent: Agent): Tokens {
  const sum = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }
  for (const turn of agent.turns) {
    for (const { response } of turn.calls) {
      if (!response) continue
      sum.input += response.tokens.input
      sum.cacheRead += response.tokens.cacheRead
      sum.cacheWrite += response.tokens.cacheWrite
      sum.output += response.tokens.output
    }
  }
  return sum
}

export function errorType(call: Call): string | undefined {
  if (!call.failed) return undefined
  return call.response ? 'APIConnectionError' : 'RateLimitError'
}
