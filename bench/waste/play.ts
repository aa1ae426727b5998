import { TOKEN_CLASSES, type Tokens } from '../../demo/models.ts'
import { Random } from '../../demo/random.ts'
import type { WasteKind } from '../../queries/waste/detectors/index.ts'
import type { Role, Team } from './teams.ts'

export interface Cycle {
  tokens: Tokens
  promptHash: string
  ending: 'tool_calls' | 'stop' | 'length' | 'error'
  tools: { name: string; input: string; bytes: number }[]
}

export interface Played {
  role: Role
  cycles: Cycle[]
}

export interface Plant {
  kind: WasteKind
  /** For context bloat: how many times larger the prompts are. */
  size: number
}

const COLD_START_RATE = 0.1

/** One run of a team, the lead first. The same seed with and without a plant differs in nothing else. */
export function play({ lead, expert }: Team, seed: number, plant?: Plant): Played[] {
  if (expert === null) return [playRole(lead, seed, plant, 0)]
  // An expert with a bloated context also answers at more length, which the lead then reads.
  const longerAnswer = plant?.kind === 'context_bloat' ? 600 * (plant.size - 1) : 0
  return [playRole(lead, seed, undefined, longerAnswer), playRole(expert, seed + 1, plant, 0)]
}

export function costOf(run: readonly Played[]): number {
  const costs = run.flatMap(({ role, cycles }) =>
    cycles.flatMap(({ tokens }) => TOKEN_CLASSES.map((name) => tokens[name] * (role.model.rates?.[name] ?? 0))),
  )
  return costs.reduce((sum, cost) => sum + cost, 0) / 1e12
}

interface Turn {
  tools: Cycle['tools']
  output: number
  misses: boolean
  discarded?: Cycle['ending'][]
}

function playRole(role: Role, seed: number, plant: Plant | undefined, longerAnswer: number): Played {
  const random = new Random(seed)
  const factor = role.runFactor(random) * (plant?.kind === 'context_bloat' ? plant.size : 1)
  const task = role.taskTokens * role.taskFactor(random) * factor
  const turnOf = (names: string[], input: string): Turn => ({
    tools: names.map((name) => ({
      name,
      input,
      bytes: Math.round(role.resultBytes * role.resultFactor(random) * factor),
    })),
    output: random.around(200, 0.25),
    misses: random.chance(role.missRate),
  })
  const turns = role.cycles
    .filter(({ share }) => random.chance(share))
    .map(({ tools }, index) => turnOf(tools, `${seed}/${index}`))
  const polls = random.chance(role.pollShare) ? role.polls(random) : 0
  for (let poll = 0; poll < polls; poll++)
    turns.push({ ...turnOf([], ''), tools: [{ name: 'get_status', input: `${seed}`, bytes: 200 }] })
  turns.push(turnOf([], ''))
  const isCold = random.chance(COLD_START_RATE)
  if (plant) plantIn(turns, plant.kind, random)

  const cycles: Cycle[] = []
  const system = Math.round(role.systemTokens * factor)
  let [prompt, cached] = [system + Math.round(task), isCold ? 0 : system]
  for (const [index, { tools, output, misses, discarded = [] }] of turns.entries()) {
    const promptHash = random.hex(8)
    for (const ending of [...discarded, tools.length > 0 ? ('tool_calls' as const) : ('stop' as const)]) {
      const cacheRead = misses || plant?.kind === 'cache_waste' ? 0 : cached
      cached = role.cache === 'prefix' ? system : prompt
      const cacheWrite = role.model.provider === 'anthropic' ? cached - cacheRead : 0
      const tokens = { input: prompt - cacheRead - cacheWrite, cacheRead, cacheWrite, output }
      cycles.push({ tokens, promptHash, ending, tools: ending === 'tool_calls' ? tools : [] })
    }
    prompt += Math.round(output + tools.reduce((sum, { bytes }) => sum + bytes / 4, index === 1 ? longerAnswer : 0))
  }
  return { role, cycles }
}

function plantIn(turns: Turn[], kind: WasteKind, random: Random): void {
  const first = turns[0] as Turn
  const tool = first.tools[0] as Cycle['tools'][number]
  if (kind === 'runaway_loop') turns.splice(1, 0, ...Array.from({ length: random.pick([1, 1, 2, 6]) }, () => first))
  if (kind === 'redundant_tool_calls') first.tools.push(tool, tool)
  if (kind === 'tool_result_replay') tool.bytes += 40_000 + random.below(120_000)
  if (kind === 'retries')
    random.pick(turns).discarded = random.pick([['length'], ['error'], ['error', 'error']] as const).slice()
}
