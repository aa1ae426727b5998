import type { Model } from './models.ts'

/** How an agent usually works. Sizes are medians; each run varies around them. */
export interface AgentPlan {
  name: string
  version: string
  promptVersion: string
  model: Model
  /** Instructions and tool definitions: the start of every prompt, and the part that is cached. */
  systemTokens: number
  /** The request and the documents that come with it. */
  taskTokens: number
  /** How often the start of the prompt changes between calls, so that the cache misses. */
  cacheBreakRate?: number
  /** How often the Anthropic client's built-in tracing records a call a second time. */
  doubleRecordRate?: number
  /** Tools that are offered to the model and never called. */
  idleTools?: readonly string[]
  turns: readonly TurnPlan[]
}

export interface TurnPlan {
  step: string
  outputTokens: number
  actions: readonly ActionPlan[]
  /** The share of runs that take this turn. Default: all. */
  share?: number
  /** Answers that are paid for and thrown away before one is kept. */
  discarded?: readonly ('length' | 'error')[]
}

export interface ActionPlan {
  kind: 'tool' | 'retrieval'
  name: string
  /** The name of its one argument. The value is the same throughout a run. */
  argument: string
  resultBytes: number
  summary: string
  failureRate: number
  delegate?: AgentPlan
}

export function turn(step: string, outputTokens: number, ...actions: ActionPlan[]): TurnPlan {
  return { step, outputTokens, actions }
}

export function sometimes(share: number, plan: TurnPlan): TurnPlan {
  return { ...plan, share }
}

export function tool(name: string, argument: string, resultBytes: number, summary: string): ActionPlan {
  return { kind: 'tool', name, argument, resultBytes, summary, failureRate: 0.01 }
}

export function retrieval(name: string, resultBytes: number, summary: string): ActionPlan {
  return { kind: 'retrieval', name, argument: 'about', resultBytes, summary, failureRate: 0 }
}

/** A tool that hands the work to another agent. */
export function ask(delegate: AgentPlan, summary: string): ActionPlan {
  return { ...tool(`ask_${delegate.name}`, 'case', 2400, summary), failureRate: 0, delegate }
}
