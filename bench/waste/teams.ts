import { MODELS, type Model } from '../../demo/models.ts'
import type { Random } from '../../demo/random.ts'

/** How runs are recorded: a span for each call, one span that sums an agent's calls, or a line for each step. */
export const STYLES = ['spans', 'summed', 'log'] as const
export type Style = (typeof STYLES)[number]

export interface Role {
  name: string
  model: Model
  systemTokens: number
  taskTokens: number
  /** The tools of each cycle before the last, and the share of runs that take it. */
  cycles: { tools: string[]; share: number }[]
  resultBytes: number
  /** The share of runs that poll a status, with the same input each time. */
  pollShare: number
  /** `prefix` caches the instructions, `growing` the whole conversation so far. */
  cache: 'prefix' | 'growing'
  missRate: number
  /** Natural variance: a factor for all the sizes of a run, one for its task, and one for each result. */
  runFactor(random: Random): number
  taskFactor(random: Random): number
  resultFactor(random: Random): number
  polls(random: Random): number
}

export interface Team {
  businessType: string
  style: Style
  lead: Role
  /** The lead hands it some work in its second cycle. */
  expert: Role | null
}

const within = (share: number) => (random: Random) => 1 + share * (2 * random.fraction() - 1)
const logNormal = (spread: number) => (random: Random) => random.around(10_000, spread) / 10_000

/** Short runs whose sizes vary evenly by up to 20%. */
function deskRole(name: string, random: Random): Role {
  return {
    name,
    model: random.pick([MODELS.sonnet, MODELS.haiku, MODELS.gpt41]),
    systemTokens: random.around(4000, 0.3),
    taskTokens: random.around(1500, 0.3),
    cycles: [
      { tools: ['get_record'], share: 1 },
      { tools: ['search'], share: 1 },
      { tools: ['get_history'], share: 0.3 },
      { tools: ['search'], share: 0.15 },
    ],
    resultBytes: random.around(2000, 0.3),
    pollShare: random.pick([0, 0, 1]),
    cache: 'prefix',
    missRate: 0,
    runFactor: within(0.2),
    taskFactor: within(0.1),
    resultFactor: within(0.3),
    polls: (draw) => 2 + draw.below(2),
  }
}

/** Longer runs with skewed sizes, parallel tools, open-ended polling and a cache that sometimes misses. */
function researchRole(name: string, random: Random): Role {
  const cycles = Array.from({ length: 2 + random.below(5) }, (_, index) => ({
    tools: random.chance(0.3) ? [`read_${index}`, `check_${index}`] : [`read_${index % 3}`],
    share: index < 2 ? 1 : random.pick([1, 0.7, 0.4, 0.1]),
  }))
  return {
    name,
    model: random.pick([MODELS.opus, MODELS.sonnet, MODELS.gpt5, MODELS.flash]),
    systemTokens: random.around(7000, 0.4),
    taskTokens: random.around(3000, 0.4),
    cycles,
    resultBytes: random.around(3000, 0.4),
    pollShare: random.pick([0, 0.1, 0.5]),
    cache: random.pick(['prefix', 'growing'] as const),
    missRate: random.pick([0, 0.02]),
    runFactor: logNormal(0.08),
    taskFactor: logNormal(0.35),
    resultFactor: logNormal(0.4),
    polls: (draw) => 1 + Math.floor(-2 * Math.log(1 - draw.fraction())),
  }
}

/** A fifth of the tasks come with a long document, results have a long tail, and a third of the runs poll. */
function claimsRole(name: string, random: Random): Role {
  const steps = ['get_claim', 'get_policy', 'get_photos', 'price_parts', 'get_claim'].slice(0, 2 + random.below(4))
  return {
    name,
    model: random.pick([MODELS.haiku, MODELS.sonnet, MODELS.gpt5Mini, MODELS.gpt41]),
    systemTokens: random.around(9000, 0.3),
    taskTokens: random.around(1800, 0.3),
    cycles: steps.map((step, index) => ({ tools: [step], share: index < 2 ? 1 : 0.5 })),
    resultBytes: random.around(1500, 0.5),
    pollShare: random.pick([0, 0.33]),
    cache: random.pick(['prefix', 'growing'] as const),
    missRate: 0.01,
    runFactor: within(0.15),
    taskFactor: (draw) => within(0.3)(draw) * (draw.chance(0.2) ? 2.5 : 1),
    resultFactor: (draw) => 0.4 - 0.6 * Math.log(1 - draw.fraction()),
    polls: (draw) => 1 + draw.below(6),
  }
}

/** The same few tools on ever new inputs, for a varying number of cycles, and often a wait for a build. */
function codingRole(name: string, random: Random): Role {
  const cycles = Array.from({ length: 4 + random.below(4) }, (_, index) => ({
    tools: [random.pick(['read_file', 'grep', 'edit'])],
    share: index < 3 ? 1 : 0.6,
  }))
  return {
    name,
    model: random.pick([MODELS.opus, MODELS.sonnet, MODELS.gpt5]),
    systemTokens: random.around(12_000, 0.25),
    taskTokens: random.around(2500, 0.3),
    cycles,
    resultBytes: random.around(2400, 0.3),
    pollShare: random.pick([0, 0.4, 0.8]),
    cache: 'growing',
    missRate: 0.015,
    runFactor: (draw) => 0.8 + 0.2 * (draw.fraction() + draw.fraction()),
    taskFactor: logNormal(0.5),
    resultFactor: logNormal(0.5),
    polls: (draw) => 1 + draw.below(3) + draw.below(3),
  }
}

/** The detectors were tuned on the first three, and on the demo. `coding` is held out: tune nothing on it. */
const ROLES = { desk: deskRole, research: researchRole, claims: claimsRole, coding: codingRole }
export type Family = keyof typeof ROLES

export function teamsOf(family: Family, count: number, random: Random): Team[] {
  return Array.from({ length: count }, (_, index) => ({
    businessType: `${family}_${index}`,
    style: STYLES[index % STYLES.length] as Style,
    lead: ROLES[family]('lead', random),
    expert: index % 2 === 1 ? ROLES[family]('expert', random) : null,
  }))
}
