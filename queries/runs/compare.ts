import { UserError } from '../../config/errors.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import type { Usd } from '../../schema/measures.ts'
import type { QueryContext } from '../context.ts'
import { typicalRun } from '../waste/typical-run.ts'
import { type Found, requireId } from './find.ts'
import { isError, promptTokensOf, type RunStep, readSteps, sumsOf, toolOf, toolRunsOf } from './steps.ts'
import { type RunSummary, summaryOf } from './summary.ts'

export interface Side {
  cycles: number
  tool_calls: number
  errors: number
  prompt_tokens: number
  output_tokens: number
  result_bytes: number
  unpriced_calls: number
  cost_usd: Usd
}

export interface ComparedRow {
  agent: string | null
  /** The step or the tool; `null` in the rows by agent. */
  name: string | null
  /** `null` where that run has no such row. */
  a: Side | null
  b: Side | null
  /** From `a` to `b`. */
  change_usd: Usd
}

export interface Comparison {
  a: RunSummary
  b: RunSummary
  /** Set when `a` was chosen as the typical run of `b`'s baseline: says how. */
  baseline: string | null
  change_usd: Usd
  by_agent: ComparedRow[]
  by_step: ComparedRow[]
  by_tool: ComparedRow[]
}

/** Two runs side by side; or, given one, the typical run of its baseline and then that run. */
export async function compareRuns(context: QueryContext, first: string, second?: string): Promise<Comparison> {
  const load = async (id: string): Promise<{ found: Found; steps: RunStep[] }> => {
    const found = await requireId(context.db, id)
    return { found, steps: await readSteps(context.db, found) }
  }
  const b = await load(second ?? first)
  const typical = second === undefined ? await typicalRun(context, b.found, leadOf(b.steps, first)) : null
  const a = await load(typical?.id ?? first)
  const { timezone } = context.settings
  const [before, after] = [summaryOf(a.found, a.steps, timezone), summaryOf(b.found, b.steps, timezone)]
  const rows = (nameOf: (step: RunStep) => string | null, counts: (step: RunStep) => boolean): ComparedRow[] =>
    sideBySide(a.steps.filter(counts), b.steps.filter(counts), nameOf)
  const works = (step: RunStep): boolean => step.outcome === 'billed' || toolRunsOf(step) > 0 || isError(step)
  return {
    a: before,
    b: after,
    baseline: typical?.description ?? null,
    change_usd: change(before, after),
    by_agent: rows(() => null, works),
    by_step: rows(
      ({ step }) => step,
      ({ outcome }) => outcome === 'billed' || outcome === 'refused',
    ),
    by_tool: rows(toolOf, (step) => toolRunsOf(step) > 0),
  }
}

function leadOf(steps: readonly RunStep[], id: string): RunStep {
  const lead = steps.find(({ calls }) => calls > 0)
  if (lead === undefined) throw new UserError(`"${id}" calls no model, so it has no baseline. Name a second run.`)
  return lead
}

function change(a: { cost_usd: Usd } | null, b: { cost_usd: Usd } | null): Usd {
  return formatUsd(parseUsd(b?.cost_usd ?? 0) - parseUsd(a?.cost_usd ?? 0))
}

/** In the order in which the rows first appear. */
function sideBySide(a: RunStep[], b: RunStep[], nameOf: (step: RunStep) => string | null): ComparedRow[] {
  const rows = new Map<string, { agent: string | null; name: string | null; sides: [RunStep[], RunStep[]] }>()
  for (const side of [0, 1] as const) {
    for (const step of side === 0 ? a : b) {
      const labels = { agent: step.agent || null, name: nameOf(step) || null }
      const key = JSON.stringify(labels)
      const row = rows.get(key) ?? { ...labels, sides: [[], []] }
      rows.set(key, row)
      row.sides[side].push(step)
    }
  }
  return [...rows.values()].map(({ sides, ...labels }) => {
    const [before, after] = [sideOf(sides[0]), sideOf(sides[1])]
    return { ...labels, a: before, b: after, change_usd: change(before, after) }
  })
}

function sideOf(steps: readonly RunStep[]): Side | null {
  if (steps.length === 0) return null
  const sums = sumsOf(steps)
  const total = (each: (step: RunStep) => number): number => steps.reduce((sum, step) => sum + each(step), 0)
  return {
    cycles: total((step) => step.calls * step.summed_calls),
    tool_calls: total(toolRunsOf),
    errors: steps.filter(isError).length,
    prompt_tokens: promptTokensOf(sums),
    output_tokens: sums.output_tokens,
    result_bytes: total((step) => (toolRunsOf(step) > 0 ? step.output_bytes : 0)),
    unpriced_calls: sums.unpriced_calls,
    cost_usd: sums.cost_usd,
  }
}
