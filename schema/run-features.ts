import { type Expression, type SqlBool, sql } from 'kysely'
import type { Database } from './kysely.ts'
import { named, over, type Rows } from './rows.ts'

/** A tool that ran again on the same input. The tool '' is a prompt that was sent again. */
export interface Repeat {
  tool: string
  times: number
  /** Model calls that asked for nothing else, and what they cost. */
  cycles: number
  cycles_cost: number
  /** What the repeated results added to the other prompts, and what the tool charged. */
  carried_tokens: number
  fees: number
}

/** What one agent did in one run. Costs are picodollars. Discarded attempts count only where they are named. */
export interface Work {
  /** `["refund > triage","triage"]` */
  member: string
  /** Equal for work of one member with as many cycles and the same tools. */
  shape: number
  cycles: number
  /** A span stands for several cycles, so their order and sizes are unknown. */
  summed: 0 | 1
  supervises: 0 | 1
  cost: number
  prompt_tokens: number
  first_prompt_tokens: number
  cache_read_tokens: number
  cache_write_tokens: number
  /** What a prompt token costs without the cache. */
  input_rate: number
  cache_savings: number
  discarded: number
  discarded_cost: number
  tools: string[]
  repeats: Repeat[]
  /** The largest tool result, and how many cycles came after it. */
  result_tool: string
  result_bytes: number
  result_cycles: number
}

export const WORK_FEATURES = `member shape cycles summed supervises cost prompt_tokens first_prompt_tokens
  cache_read_tokens cache_write_tokens input_rate cache_savings discarded discarded_cost tools repeats
  result_tool result_bytes result_cycles`.split(/\s+/) as (keyof Work)[]

export const RUN_COLUMNS = `run_key start_time duration_ms long_run session_key route steps errors
  calls unpriced_calls paths path_costs`.split(/\s+/)

export const BYTES_PER_TOKEN = 4

export const WORK_COLUMNS = WORK_FEATURES.map((name) => `work.${name}`)

const EVENT = `Tuple(position Int64, cycles UInt32, cost Int64, prompt UInt64, output UInt32, reads UInt32, writes UInt32,
  savings Int64, prompt_key UInt32, ending UInt8, tool String, tool_key UInt64, runs UInt32, bytes UInt32)`

const pico = (column: string): string => `reinterpretAsInt64(toDecimal64(${column}, 12))`

const STEP = {
  at: 'toUnixTimestamp64Milli(start_time)',
  // A log can give several steps one time.
  position: 'at * 4096 + toUInt16OrZero(step_index) % 2048 * 2 + (calls = 0)',
  step_cycles: 'calls * summed_calls',
  step_cost: pico('cost_usd'),
  prompt: 'input_tokens + cache_read_tokens + cache_write_tokens',
  tool_runs: "greatest(tool_calls, kind = 'retrieval')",
  tool_name: "multiIf(tool_calls > 0, tool, tool_runs > 0, step, '')",
  tool_hash: 'if(tool_calls > 0, cityHash64(tool), cityHash64(step))',
  tool_input: "if(calls > 0, toUInt32OrZero(details['tool_input_hash']), input_hash)",
  // Without its input, a tool run is told from the others by the size of its result. With neither, the key is odd.
  tool_key: `if(tool_runs = 0 OR failed, 0, bitShiftLeft(cityHash64(tool_hash, tool_input, if(tool_input = 0, output_bytes, 0)), 1)
    + (tool_input = 0 AND output_bytes = 0))`,
  prompt_key: 'if(calls = 0 OR input_hash = tool_input, 0, input_hash)',
  // 1: the call failed. 2: it was cut short. 3: it or its tool failed.
  ending: `multiIf(calls = 0, 0, finish_reason IN ('error', 'content_filter') OR (failed AND tool_calls = 0), 1,
    finish_reason = 'length', 2, failed, 3, 0)`,
}

const AGENT = {
  began: 'min(at)',
  ended: 'max(at + duration_ms)',
  is_metered: 'max(metered)',
  own_steps: "countIf(outcome IN ('billed', 'refused') OR tool_runs > 0)",
  own_errors: "countIf(failed AND outcome NOT IN ('duplicate', 'wrapper'))",
  own_calls: 'sum(calls)',
  own_unpriced: 'sum(unpriced_calls)',
  is_long: 'max(long_run)',
  own_route: 'min(route)',
  own_session: "maxIf(cityHash64(session), metered AND session != '')",
  is_billed: "max(outcome = 'billed')",
  all_cost: 'sum(step_cost)',
  all_cycles: 'sum(step_cycles)',
  all_prompt: 'sum(prompt)',
  all_reads: 'sum(cache_read_tokens)',
  all_writes: 'sum(cache_write_tokens)',
  all_savings: `sum(${pico('cache_savings_usd')})`,
  prompt_cost: `sum(${pico('input_cost_usd + cache_read_cost_usd + cache_write_cost_usd')})`,
  summed: 'max(step_cycles) > 1',
  first_prompt_tokens: 'argMinIf(prompt, position, calls > 0)',
  delegates: "max(mapContains(details, 'delegated_to'))",
  listed_tools: "maxIf(details['tools_called'], step_cycles > 1)",
  events: `CAST(groupArrayIf((position, step_cycles, step_cost, prompt, output_tokens, cache_read_tokens, cache_write_tokens,
    ${pico('cache_savings_usd')}, if(ending = 3, input_hash, prompt_key), ending, tool_name, tool_key, tool_runs, output_bytes),
    calls > 0 OR tool_runs > 0), 'Array(${EVENT})')`,
}

/** Most agents neither fail nor repeat anything. Their `timeline` is left empty, which makes all that follows free. */
const TIMELINE = {
  keys: 'arrayFilter(key -> key != 0, arrayConcat(events.tool_key, events.prompt_key))',
  timeline: `arraySort(e -> e.position, if(arrayUniq(keys) < length(keys) OR arrayMax(events.ending) > 0
    OR arrayMax(events.runs) > 1, events, []))`,
  sizes: 'arrayMap((runs, bytes) -> if(runs > 0, bytes, 0), events.runs, events.bytes)',
  result_bytes: 'arrayMax(sizes)',
  result_at:
    'arrayMin((size, position) -> if(size = result_bytes, position, 9223372036854775807), sizes, events.position)',
  result_tool: "if(result_bytes = 0, '', events.tool[indexOf(events.position, result_at)])",
  result_cycles: `if(summed, toUInt64(greatest(all_cycles, 1) - 1),
    arraySum((cycles, position) -> if(position > result_at, cycles, 0), events.cycles, events.position))`,
  tools: "arraySort(arrayDistinct(arrayFilter(tool -> tool != '', events.tool)))",
}

/** An answer that was cut short and then continued was not thrown away: the next prompt holds it. */
const ATTEMPTS = {
  thrown: `arrayMap((e, next) -> next.cycles > 0 AND (e.ending = 1
      OR (e.ending > 1 AND e.prompt_key != 0 AND e.prompt_key = next.prompt_key)
      OR (e.ending = 2 AND next.prompt >= e.prompt * 0.9 AND next.prompt < e.prompt + e.output / 2)),
    timeline, arrayReverseFill(e -> e.cycles > 0, arrayShiftLeft(timeline, 1)))`,
  lost: 'arrayFilter((e, gone) -> gone, timeline, thrown)',
  kept: 'arrayFilter((e, gone) -> NOT gone, timeline, thrown)',
}

/** A turn is a model call and the tools that follow it. It is idle when each of them had run before. */
const TURNS = {
  turns: `arraySplit(e -> e.1 > 0, arrayMap((e, tool_seen, prompt_seen) -> (e.cycles, e.cost, e.tool, e.runs,
      if(e.tool_key = 0, 0, e.runs - (tool_seen = 1 OR (e.tool_key % 2 = 1 AND NOT summed))), e.bytes,
      prompt_seen > 1 AND e.prompt_key != 0 AND e.ending != 3),
    kept, arrayEnumerateUniq(kept.tool_key), arrayEnumerateUniq(kept.prompt_key)))`,
}

const IDLE_TURNS = {
  idle: 'arrayMap(turn -> turn[1].1 = 1 AND arraySum(turn.5) > 0 AND arraySum(turn.5) = arraySum(turn.4), turns)',
  busy: 'arrayMap((turn, is_idle) -> if(is_idle, 0, turn[1].1), turns, idle)',
  later: `arrayMap((rest, own) -> if(summed, (all_cycles - 1) / 2, toFloat64(rest - own)), arrayReverse(arrayCumSum(arrayReverse(busy))), busy)`,
}

const REPEATS = {
  again: `arrayConcat(
    arrayFlatten(arrayMap((turn, part, price, readers) -> arrayMap(
        e -> (e.3, toFloat64(e.5), part * e.5, part * e.5 * price, e.5 * e.6 / ${BYTES_PER_TOKEN} * readers, if(e.1 > 0, 0, e.2 * e.5 / e.4)),
        arrayFilter(e -> e.5 > 0, turn)),
      turns, arrayMap((turn, is_idle) -> if(is_idle, 1 / arraySum(turn.5), 0), turns, idle), arrayMap(turn -> turn[1].2, turns), later)),
    arrayMap(turn -> ('', 1., 1., toFloat64(turn[1].2), 0., 0.), arrayFilter((turn, is_idle) -> turn[1].7 AND NOT is_idle, turns, idle)),
    arrayMap(tool -> (tool, 1., 0., 0., 0., 0.), arrayFilter((tool, seen) -> seen > 1, listed, arrayEnumerateUniq(listed))))`,
  listed: "splitByChar(',', if(empty(tools), listed_tools, ''))",
}

const WORK = {
  by_tool: "arrayReduce('sumMap', [again.1], [again.2], [again.3], [again.4], [again.5], [again.6])",
  repeats: `CAST(arrayZip(by_tool.1, by_tool.2, by_tool.3, by_tool.4, by_tool.5, by_tool.6),
    'Array(Tuple(tool String, times Float32, cycles Float32, cycles_cost Float64, carried_tokens Float32, fees Float64))')`,
  member: 'toJSONString([business_path, agent])',
  cycles: 'toUInt32(all_cycles - arraySum(lost.cycles))',
  shape: 'toUInt32(cityHash64(business_path, agent, cycles, tools) % 4294967296)',
  discarded: 'toUInt32(length(lost))',
  discarded_cost: 'arraySum(lost.cost)',
  cost: 'all_cost - discarded_cost',
  prompt_tokens: 'toUInt64(all_prompt - arraySum(lost.prompt))',
  cache_read_tokens: 'toUInt64(all_reads - arraySum(lost.reads))',
  cache_write_tokens: 'toUInt64(all_writes - arraySum(lost.writes))',
  cache_savings: 'all_savings - arraySum(lost.savings)',
  input_rate: 'intDivOrZero(prompt_cost + all_savings, toInt64(all_prompt))',
}

/** An agent supervises when it says so, or when another works within its time and beneath its path. */
const MAX_CREW = 32
const SUPERVISES = `arrayMap(own -> own.4 OR arrayCount(other -> startsWith(other.1, own.1) AND other.2 >= own.2 AND other.3 <= own.3,
  arraySlice(crew, 1, ${MAX_CREW})) > 1, crew)`

const RUN = {
  start_time: "fromUnixTimestamp64Milli(min(began), 'UTC')",
  duration_ms: 'toUInt64(max(ended) - min(began))',
  session_key: 'max(own_session)',
  long_run: 'max(is_long)',
  route: 'min(own_route)',
  steps: 'sum(own_steps)',
  errors: 'sum(own_errors)',
  calls: 'sum(own_calls)',
  unpriced_calls: 'sum(own_unpriced)',
  spend: 'groupArrayIf((toString(business_path), all_cost), is_billed)',
  crew: 'groupArrayIf((toString(business_path), began, ended, delegates), own_calls > 0)',
}

/** Agents seldom share a path. When they do, sumMap would drop an unpriced one, whose sum is zero, but for the ones. */
const PATHS = {
  shared: 'if(arrayUniq(spend.1) < length(spend), spend, [])',
  by_path: "arrayReduce('sumMap', [shared.1], [shared.2], [arrayMap(each -> 1, shared)])",
  paths: 'if(empty(shared), spend.1, by_path.1)',
  path_costs: 'if(empty(shared), spend.2, by_path.2)',
}

/**
 * A row for each run among the steps that `which` picks: `RUN_COLUMNS`, and an array `work.<feature>` with an
 * element for each agent that called a model. Rollups are written with this and live days are read with it.
 */
export function runFeatures(db: Database, which: Expression<SqlBool>): Rows {
  const steps = db.selectFrom('steps as source').selectAll().select(named(STEP)).where(which) as unknown as Rows
  const agents = over(db, steps)
    .select([...named({ run_hash: 'cityHash64(agent_run_id)', ...AGENT }), 'business_path', 'agent'])
    .groupBy(['run_hash', 'business_path', 'agent'])
  const work = [TIMELINE, ATTEMPTS, TURNS, IDLE_TURNS, REPEATS, WORK].reduce<Rows>(
    (rows, stage) => over(db, rows).selectAll().select(named(stage)),
    agents,
  )
  const gathered = WORK_FEATURES.filter((name) => name !== 'supervises')
  const runs = over(db, work)
    .select(['run_hash as run_key', ...named(RUN)])
    // One array of tuples is far quicker to gather than an array for each feature.
    .select(named({ agents: `groupArrayIf((${gathered.join()}), own_calls > 0)` }))
    .groupBy('run_hash')
    .having(sql<SqlBool>`max(is_metered)`)
  return over(db, runs)
    .selectAll()
    .select(named({ ...PATHS, 'work.supervises': SUPERVISES }))
    .select(gathered.map((name, index) => sql.raw(`agents.${index + 1}`).as(`work.${name}`)))
}
