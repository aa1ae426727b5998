import { MODELS, type Model } from '../demo/models.ts'
import { encodeJson, encodeProtobuf } from '../demo/otlp.ts'
import { type AgentPlan, ask, retrieval, sometimes, tool, turn } from '../demo/plan.ts'
import { Random } from '../demo/random.ts'
import type { Run, RunLabels } from '../demo/run.ts'
import { simulateRun } from '../demo/simulate.ts'
import { type Instrumentation, serviceResource, spansOf, type TimedSpan } from '../demo/spans.ts'
import { Totals } from '../demo/totals.ts'

export interface WorkloadOptions {
  seed: number
  /** Runs are sent whole, so the last one may go a few spans past this. */
  spans: number
  tenants: number
  prompts: boolean
  /** Epoch milliseconds. Every span lies within the period, if that is longer than `LONGEST_BURST_MS`. */
  from: number
  to: number
  encoding: 'protobuf' | 'json'
}

export interface WorkloadRequest {
  body: Buffer
  spans: number
  /** Of the runs that have been sent whole, so of everything after the last request. One object, kept up to date. */
  totals: Totals
}

const SPANS_PER_REQUEST = 512
/** Runs start in bursts, so that many overlap however few there are in the period. */
const SPANS_PER_BURST = 1024
const BURST_MS = 20_000
const LONGEST_BURST_MS = 180_000
const MOST_SPANS_IN_FLIGHT = 8192
const LATE_ROOT_RATE = 0.02
const USERS_PER_TENANT = 50

const BUSINESS_TYPES = ['refund', 'support', 'billing', 'search', 'onboarding', 'claims', 'booking', 'research']
const USER_TIERS = ['free', 'free', 'pro', 'pro', 'enterprise']
const PRICED_MODELS = Object.values<Model>(MODELS).filter((model) => model.rates)
const SERVICES = (
  [
    ['genai', 35],
    ['plain', 25],
    ['openinference', 20],
    ['aiSdk6', 10],
    ['aiSdk7', 10],
  ] as const
).map(([dialect, weight]) => ({ dialect, weight, resource: serviceResource(`agents-${dialect}`) }))

function teamFor(businessType: string, random: Random): AgentPlan {
  const agent = (role: string, turns: AgentPlan['turns']): AgentPlan => ({
    name: `${businessType}_${role}`,
    version: '1.0.0',
    promptVersion: `v${1 + random.below(9)}`,
    model: random.pick(PRICED_MODELS),
    systemTokens: random.around(3000, 0.3),
    taskTokens: random.around(2000, 0.5),
    turns,
  })
  const expert = agent('expert', [
    sometimes(0.5, turn('research', 150, retrieval('search_kb', 6000, '5 passages'))),
    turn('advise', 300),
  ])
  return agent('lead', [
    turn(
      'plan',
      120,
      tool('get_record', 'id', 2500, 'Record found'),
      retrieval('search_history', 3000, '3 earlier cases'),
    ),
    sometimes(0.45, turn('delegate', 100, ask(expert, 'Advice given'))),
    turn('answer', 300),
  ])
}

function drawLabels(random: Random, businessType: string, tenants: number): RunLabels {
  // Squaring makes a few tenants large and most of them small.
  const tenant = Math.floor(random.fraction() ** 2 * tenants)
  return {
    tenant_id: `tenant-${tenant}`,
    business_type: businessType,
    'user.id': `user-${tenant}-${random.below(USERS_PER_TENANT)}`,
    user_tier: random.pick(USER_TIERS),
  }
}

interface Export {
  span: TimedSpan
  /** On the root, which is the last of a run's spans to be sent. */
  completes?: Run
}

/** Spans in the order in which they end. */
function* inOrderOfEnding(options: WorkloadOptions, random: Random): Generator<Export[]> {
  const teams = BUSINESS_TYPES.flatMap((type) => [1, 2, 3].map(() => ({ type, plan: teamFor(type, random) })))
  const services = SERVICES.map((service): Instrumentation & { weight: number } => ({
    ...service,
    prompts: options.prompts,
  }))
  const msPerSpan = Math.max(0, options.to - options.from - LONGEST_BURST_MS) / options.spans
  const inFlight: Export[] = []
  let made = 0
  while (made < options.spans) {
    const burstMs = options.from + Math.floor(made * msPerSpan)
    const burstEnd = Math.min(made + SPANS_PER_BURST, options.spans)
    while (made < burstEnd) {
      const { type, plan } = random.pick(teams)
      const run = simulateRun(random, plan, drawLabels(random, type, options.tenants), burstMs + random.below(BURST_MS))
      for (const span of spansOf(run, random.weighted(services))) {
        inFlight.push({ span, completes: span.parentId ? undefined : run })
        made++
      }
    }
    inFlight.sort((a, b) => a.span.endMs - b.span.endMs)
    const nextBurstMs = options.from + made * msPerSpan
    const ended = inFlight.findLastIndex(({ span }) => span.endMs <= nextBurstMs) + 1
    yield inFlight.splice(0, Math.max(ended, inFlight.length - MOST_SPANS_IN_FLIGHT))
  }
  yield inFlight
}

/** Fills requests, holding a few roots back for 10 to 200 of them. */
function* inRequests(stream: Iterable<Export[]>, random: Random): Generator<Export[]> {
  const lateByRequest = new Map<number, Export[]>()
  const queue: Export[] = []
  let sent = 0
  for (const exports of stream) {
    for (const item of exports) {
      if (item.completes && random.chance(LATE_ROOT_RATE)) {
        const due = sent + 10 + random.below(190)
        lateByRequest.set(due, [...(lateByRequest.get(due) ?? []), item])
      } else queue.push(item)
      if (queue.length < SPANS_PER_REQUEST) continue
      yield queue.splice(0, SPANS_PER_REQUEST)
      queue.push(...(lateByRequest.get(++sent) ?? []))
      lateByRequest.delete(sent)
    }
  }
  queue.push(...[...lateByRequest.values()].flat())
  while (queue.length > 0) yield queue.splice(0, SPANS_PER_REQUEST)
}

/** Seeded OTLP traffic from many concurrent runs in several dialects, made as it is read. */
export function* workload(options: WorkloadOptions): Generator<WorkloadRequest> {
  const random = new Random(options.seed)
  const encode = options.encoding === 'json' ? encodeJson : encodeProtobuf
  const totals = new Totals()
  for (const exports of inRequests(inOrderOfEnding(options, random), random)) {
    for (const { completes } of exports) if (completes) totals.add(completes)
    yield { body: encode(exports.map(({ span }) => span)), spans: exports.length, totals }
  }
}
