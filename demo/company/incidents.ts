import { MODELS } from '../models.ts'
import type { ActionPlan, AgentPlan, TurnPlan } from '../plan.ts'
import type { Random } from '../random.ts'

/** A change to one agent. Days count from the Monday of the last complete week, so every demo has the same story. */
interface Incident {
  agent: string
  fromDay: number
  untilDay?: number
  /** The share of the agent's runs that it strikes. Default: all. A run is struck by at most one that has a share. */
  share?: number
  change(plan: AgentPlan, random: Random): AgentPlan
}

function withActions(plan: AgentPlan, change: (action: ActionPlan) => ActionPlan | ActionPlan[]): AgentPlan {
  return { ...plan, turns: plan.turns.map((turn) => ({ ...turn, actions: turn.actions.flatMap(change) })) }
}

function withTool(plan: AgentPlan, name: string, change: Partial<ActionPlan>): AgentPlan {
  return withActions(plan, (action) => (action.name === name ? { ...action, ...change } : action))
}

function withTurn(plan: AgentPlan, step: string, change: (turn: TurnPlan) => TurnPlan | TurnPlan[]): AgentPlan {
  return { ...plan, turns: plan.turns.flatMap((turn) => (turn.step === step ? change(turn) : turn)) }
}

function withLargerPrompts(plan: AgentPlan, factor: number): AgentPlan {
  return {
    ...withActions(plan, (action) => ({ ...action, resultBytes: action.resultBytes * factor })),
    systemTokens: Math.round(plan.systemTokens * factor),
    taskTokens: plan.taskTokens * factor,
  }
}

function looping(plan: AgentPlan, step: string, times: number): AgentPlan {
  return withTurn(plan, step, (turn) => Array.from({ length: times }, () => turn))
}

const WASTE_FROM_DAY = -7

const INCIDENTS: readonly Incident[] = [
  { agent: 'policy', fromDay: 1, change: (plan) => ({ ...withLargerPrompts(plan, 2.4), promptVersion: 'v8' }) },
  { agent: 'clause_analyst', fromDay: -33, change: (plan) => ({ ...plan, model: MODELS.opus, version: '1.6.0' }) },
  { agent: 'concierge', fromDay: 2, change: (plan) => ({ ...plan, cacheBreakRate: 0.7, version: '3.2.0' }) },
  {
    agent: 'concierge',
    fromDay: 3,
    untilDay: 4,
    change: (plan) => withTool(plan, 'track_shipment', { failureRate: 0.45 }),
  },

  // Silent waste: each of these runs still ends with a good answer.
  {
    agent: 'triage',
    fromDay: WASTE_FROM_DAY,
    share: 0.025,
    change: (plan, random) => looping(plan, 'classify', 3 + random.below(3)),
  },
  {
    agent: 'triage',
    fromDay: WASTE_FROM_DAY,
    share: 0.01,
    change: (plan, random) => looping(plan, 'classify', 14 + random.below(8)),
  },
  {
    agent: 'triage',
    fromDay: WASTE_FROM_DAY,
    share: 0.03,
    change: (plan) => withTool(plan, 'get_order', { resultBytes: 190_000, summary: 'Order found, with its audit log' }),
  },
  { agent: 'triage', fromDay: WASTE_FROM_DAY, share: 0.04, change: (plan) => ({ ...plan, cacheBreakRate: 1 }) },
  {
    agent: 'concierge',
    fromDay: WASTE_FROM_DAY,
    share: 0.06,
    change: (plan) => withActions(plan, (action) => (action.name === 'get_order' ? [action, action, action] : action)),
  },
  {
    agent: 'concierge',
    fromDay: WASTE_FROM_DAY,
    share: 0.04,
    change: (plan, random) =>
      withTurn(plan, 'answer', (turn) => ({
        ...turn,
        discarded: random.pick([['length'], ['error', 'error']] as const),
      })),
  },
  {
    agent: 'clause_analyst',
    fromDay: WASTE_FROM_DAY,
    share: 0.08,
    change: (plan) => ({ ...plan, taskTokens: plan.taskTokens * 2.2 }),
  },
]

/** The plan that one run follows on a given day. */
export function withIncidents(usual: AgentPlan, day: number, random: Random): AgentPlan {
  let plan = withActions(usual, (action) =>
    action.delegate ? { ...action, delegate: withIncidents(action.delegate, day, random) } : action,
  )
  let draw = random.fraction()
  for (const { agent, fromDay, untilDay = Infinity, share, change } of INCIDENTS) {
    if (agent !== usual.name || day < fromDay || day >= untilDay) continue
    if (share === undefined || (draw >= 0 && draw < share)) plan = change(plan, random)
    draw -= share ?? 0
  }
  return plan
}
