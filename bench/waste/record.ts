import { promptTokens, TOKEN_CLASSES, type Tokens } from '../../demo/models.ts'
import type { Attributes, SpanSpec } from '../../demo/otlp.ts'
import type { Cycle, Played } from './play.ts'
import type { Team } from './teams.ts'

export interface Recording {
  spans: SpanSpec[]
  lines: string[]
}

interface Place {
  team: Team
  id: string
  startMs: number
}

const CYCLE_MS = 2000
/** The expert works between the lead's second cycle and its third. */
const EXPERT_MS = 120_000

/** Adds a run to a recording, in its team's style. */
export function record(into: Recording, run: readonly Played[], place: Place): void {
  for (const [index, played] of run.entries()) {
    const timeOf = (cycle: number): number =>
      place.startMs + cycle * CYCLE_MS + (index === 1 ? 2 * CYCLE_MS : cycle >= 2 ? EXPERT_MS : 0)
    if (place.team.style === 'log') into.lines.push(...linesOf(played, place, timeOf))
    else into.spans.push(...spansOf(played, place, timeOf))
  }
}

function plainCounts({ input, cacheRead, cacheWrite, output }: Tokens): Attributes {
  return {
    llm_input_tokens: input,
    llm_cache_read_tokens: cacheRead,
    llm_cache_creation_tokens: cacheWrite,
    llm_output_tokens: output,
  }
}

/** A cycle's line holds its first tool; any others have lines of their own. */
function linesOf({ role, cycles }: Played, { team, id }: Place, timeOf: (cycle: number) => number): string[] {
  return cycles.flatMap(({ tokens, promptHash, ending, tools }, index) =>
    (tools.length > 0 ? tools : [undefined]).map((tool, order) =>
      JSON.stringify({
        timestamp: new Date(timeOf(index) + order).toISOString(),
        agent_run_id: id,
        business_type: team.businessType,
        agent_id: role.name,
        step_type: tool ? 'tool_call' : 'llm_call',
        ...(order === 0 && {
          llm_model: role.model.id,
          ...plainCounts(tokens),
          prompt_hash: promptHash,
          finish_reason: ending,
        }),
        ...(tool && { tool_name: tool.name, tool_input_summary: tool.input, tool_result_size: tool.bytes }),
      }),
    ),
  )
}

function spansOf({ role, cycles }: Played, { team, id }: Place, timeOf: (cycle: number) => number): SpanSpec[] {
  const root = {
    traceId: id,
    spanId: role.name,
    parentId: role.name === 'lead' ? undefined : 'lead',
    startMs: timeOf(0),
    endMs: timeOf(cycles.length),
  }
  const labels = { agent_run_id: id, business_type: team.businessType, 'gen_ai.agent.name': role.name }
  const child = (name: string, startMs: number, attributes: Attributes): SpanSpec => ({
    traceId: id,
    spanId: `${role.name} ${name}`,
    parentId: role.name,
    startMs,
    endMs: startMs + 500,
    attributes,
  })
  const toolKeys = (name: string): Attributes => ({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name })

  if (team.style === 'summed') {
    const sums = Object.fromEntries(
      TOKEN_CLASSES.map((name) => [name, cycles.reduce((sum, { tokens }) => sum + tokens[name], 0)]),
    ) as Tokens
    const usage = {
      'span.type': 'LLM',
      'llm.model': role.model.id,
      'agent.cycle_count': cycles.length,
      ...plainCounts(sums),
    }
    const tools = cycles.flatMap((cycle) => cycle.tools)
    const byInput = new Map(tools.map((tool) => [`${tool.name} ${tool.input}`, tool]))
    return [
      {
        ...root,
        parentId: undefined,
        traceId: `${id} ${role.name}`,
        attributes: {
          ...labels,
          ...usage,
          ...(role === team.lead && team.expert && { 'agent.delegated_to': 'expert' }),
        },
      },
      ...[...byInput].map(([key, { name, input, bytes }], index) => ({
        ...child(key, timeOf(0) + index + 1, {
          ...toolKeys(name),
          'tool.input': input,
          'tool.call_count': tools.filter((tool) => tool.name === name && tool.input === input).length,
          'tool.result_size_bytes': bytes,
        }),
        traceId: `${id} ${role.name}`,
      })),
    ]
  }
  const call = ({ tokens, promptHash, ending }: Cycle): Attributes => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': role.model.provider,
    'gen_ai.request.model': role.model.id,
    'gen_ai.usage.input_tokens': promptTokens(tokens),
    'gen_ai.usage.cache_read.input_tokens': tokens.cacheRead,
    'gen_ai.usage.cache_creation.input_tokens': tokens.cacheWrite,
    'gen_ai.usage.output_tokens': tokens.output,
    'gen_ai.response.finish_reasons': [ending],
    'llm.prompt_hash': promptHash,
  })
  return [
    { ...root, attributes: { ...labels, 'gen_ai.operation.name': 'invoke_agent' } },
    ...cycles.flatMap((cycle, index) => [
      { ...child(`call ${index}`, timeOf(index), call(cycle)), error: cycle.ending === 'error' },
      ...cycle.tools.map(({ name, input, bytes }, order) =>
        child(`tool ${index} ${order}`, timeOf(index) + 1000, {
          ...toolKeys(name),
          'gen_ai.tool.call.arguments': input,
          'tool.result_size_bytes': bytes,
        }),
      ),
    ]),
  ]
}
