import { aiSdk6, aiSdk7 } from './dialects/ai-sdk.ts'
import type { Description, Dialect } from './dialects/dialect.ts'
import { anthropicClientCall, genai } from './dialects/genai.ts'
import { openinference } from './dialects/openinference.ts'
import { plain } from './dialects/plain.ts'
import type { Attributes, SpanSpec } from './otlp.ts'
import type { Agent, Run, Timed } from './run.ts'

export const DIALECTS = { genai, plain, aiSdk6, aiSdk7, openinference } satisfies Record<string, Dialect>

/** How a service records its runs. */
export interface Instrumentation {
  dialect: keyof typeof DIALECTS
  prompts: boolean
  resource: Attributes
}

export type TimedSpan = SpanSpec & { startMs: number; endMs: number }

export function serviceResource(name: string): Attributes {
  return { 'service.name': name, 'deployment.environment.name': 'production' }
}

/** The spans of a run in the order in which they end, so the root is last. */
export function spansOf(run: Run, { dialect: dialectName, prompts, resource }: Instrumentation): TimedSpan[] {
  const dialect = DIALECTS[dialectName]
  const spans: TimedSpan[] = []

  function add(node: Timed, parentId: string | undefined, { name, scope, attributes, events }: Description): void {
    const { spanId, startMs, endMs, failed: error } = node
    spans.push({
      traceId: run.traceId,
      spanId,
      parentId,
      name,
      scope,
      startMs,
      endMs,
      attributes,
      error,
      events,
      resource,
    })
  }

  function addAgent(agent: Agent, parentId?: string): void {
    const context = { agent, labels: run.labels, isRoot: !parentId, prompts }
    let index = 0
    for (const [turnIndex, turn] of agent.turns.entries()) {
      const holderId = dialect.turn ? turn.spanId : agent.spanId
      for (const call of turn.calls) {
        if (call.response?.clientSpanId) {
          const inner = {
            ...call,
            spanId: call.response.clientSpanId,
            startMs: call.startMs + 2,
            endMs: call.endMs - 1,
          }
          add(inner, call.spanId, anthropicClientCall(call, call.response))
        }
        add(call, holderId, dialect.call(call, context, ++index))
      }
      for (const action of turn.actions) {
        if (action.delegate) addAgent(action.delegate, action.spanId)
        add(action, holderId, dialect.action(action, context, ++index))
      }
      if (dialect.turn) add(turn, agent.spanId, dialect.turn(context, turnIndex + 1))
    }
    add(agent, parentId, dialect.agent(context))
  }

  addAgent(run.agent)
  return spans
}
