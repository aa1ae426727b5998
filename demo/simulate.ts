import { promptTokens, type Tokens } from './models.ts'
import type { ActionPlan, AgentPlan, TurnPlan } from './plan.ts'
import type { Random } from './random.ts'
import type { Action, Agent, Call, CallResponse, Run, RunLabels, Turn } from './run.ts'

const BYTES_PER_TOKEN = 4
const MS_PER_OUTPUT_TOKEN = 14
const COLD_CACHE_RATE = 0.1
const REFUSAL_RATE = 0.004
/** Agents drop their oldest messages rather than fill the window. */
const FULLEST_WINDOW = 0.95
const RESPONSE_PREFIXES = { anthropic: 'msg_', openai: 'chatcmpl-', 'gcp.gemini': '', vllm: 'chatcmpl-' }

/** What an agent has in its prompt so far. */
interface Conversation {
  plan: AgentPlan
  messageTokens: number
  cacheIsWarm: boolean
}

/** Plays one run of a plan, with natural variance in sizes and times. */
export function simulateRun(random: Random, plan: AgentPlan, labels: RunLabels, startMs: number): Run {
  return { traceId: random.hex(16), labels, agent: new Simulation(random, startMs).agent(plan) }
}

class Simulation {
  readonly #random: Random
  /** The number of the order, contract or ticket that the run is about. */
  readonly #subject: number
  #nowMs: number

  constructor(random: Random, startMs: number) {
    this.#random = random
    this.#subject = 100_000 + random.below(900_000)
    this.#nowMs = startMs
  }

  agent(plan: AgentPlan): Agent {
    const random = this.#random
    const startMs = this.#wait(2)
    const conversation = {
      plan,
      messageTokens: random.around(plan.taskTokens, 0.1),
      cacheIsWarm: !random.chance(COLD_CACHE_RATE),
    }
    const turns: Turn[] = []
    const tools = new Set<string>()
    for (const turn of plan.turns) {
      for (const action of turn.actions) tools.add(action.name)
      if (random.chance(turn.share ?? 1)) turns.push(this.#turn(turn, conversation))
    }
    return {
      spanId: random.hex(8),
      startMs,
      endMs: this.#wait(4),
      name: plan.name,
      version: plan.version,
      promptVersion: plan.promptVersion,
      model: plan.model,
      toolsAvailable: [...tools, ...(plan.idleTools ?? [])],
      turns,
    }
  }

  #wait(medianMs: number): number {
    this.#nowMs += this.#random.around(medianMs, 0.3)
    return this.#nowMs
  }

  #turn(plan: TurnPlan, conversation: Conversation): Turn {
    const startMs = this.#wait(2)
    const promptHash = this.#random.hex(8)
    const calls: Call[] = []
    if (this.#random.chance(REFUSAL_RATE)) calls.push(this.#call(plan, conversation, promptHash))
    for (const reason of plan.discarded ?? []) calls.push(this.#call(plan, conversation, promptHash, reason))
    const kept = this.#call(plan, conversation, promptHash, plan.actions.length > 0 ? 'tool_calls' : 'stop')
    calls.push(kept)
    const actions = plan.actions.map((action) => this.#action(action))
    conversation.messageTokens += kept.response?.tokens.output ?? 0
    for (const action of actions) conversation.messageTokens += Math.ceil(action.resultBytes / BYTES_PER_TOKEN)
    return { spanId: this.#random.hex(8), startMs, endMs: this.#wait(2), calls, actions }
  }

  /** Without a finish reason, the provider refuses the request. */
  #call(plan: TurnPlan, conversation: Conversation, promptHash: string, reason?: CallResponse['finishReason']): Call {
    const startMs = this.#wait(3)
    const response = reason && this.#response(plan, conversation, reason)
    this.#nowMs += response?.firstTokenMs ?? 0
    return {
      spanId: this.#random.hex(8),
      startMs,
      endMs: this.#wait(response ? response.tokens.output * MS_PER_OUTPUT_TOKEN : 150),
      failed: !reason || reason === 'error',
      step: plan.step,
      model: conversation.plan.model,
      promptHash,
      response,
    }
  }

  #response(plan: TurnPlan, conversation: Conversation, finishReason: CallResponse['finishReason']): CallResponse {
    const random = this.#random
    const { model, doubleRecordRate = 0 } = conversation.plan
    const output = random.around(plan.outputTokens * (finishReason === 'length' ? 3 : 1), 0.25)
    const tokens = this.#tokens(conversation, output)
    return {
      id: RESPONSE_PREFIXES[model.provider] + random.hex(12),
      tokens,
      finishReason,
      firstTokenMs: random.around(350 + promptTokens(tokens) / 60, 0.3),
      clientSpanId: model.provider === 'anthropic' && random.chance(doubleRecordRate) ? random.hex(8) : undefined,
    }
  }

  #tokens(conversation: Conversation, output: number): Tokens {
    const { model, systemTokens, cacheBreakRate = 0 } = conversation.plan
    const input = Math.min(conversation.messageTokens, Math.floor(model.contextTokens * FULLEST_WINDOW) - systemTokens)
    const hit = conversation.cacheIsWarm && !this.#random.chance(cacheBreakRate)
    conversation.cacheIsWarm = true
    if (hit) return { input, cacheRead: systemTokens, cacheWrite: 0, output }
    // Only Anthropic counts and charges a write; elsewhere a miss is ordinary input.
    if (model.provider === 'anthropic') return { input, cacheRead: 0, cacheWrite: systemTokens, output }
    return { input: input + systemTokens, cacheRead: 0, cacheWrite: 0, output }
  }

  #action(plan: ActionPlan): Action {
    const startMs = this.#wait(3)
    const delegate = plan.delegate && this.agent(plan.delegate)
    const failed = this.#random.chance(plan.failureRate)
    return {
      spanId: this.#random.hex(8),
      startMs,
      endMs: this.#wait(delegate ? 3 : failed ? 5000 : 400),
      failed,
      kind: plan.kind,
      name: plan.name,
      input: `{"${plan.argument}":"${this.#subject}"}`,
      resultBytes: failed ? 90 : this.#random.around(plan.resultBytes, 0.2),
      summary: failed ? 'Upstream timed out' : plan.summary,
      delegate,
    }
  }
}
