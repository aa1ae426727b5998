import { append } from '../../config/multimap.ts'
import { promptTokens, type Usage } from '../../pricing/usage.ts'
import { markCopies } from './duplicates.ts'
import { type Step, sameCounts } from './step.ts'

/** Decides which steps of one trace are calls of their own, by what lies above and beneath them. */
export function markCalls(steps: readonly Step[]): void {
  for (const step of steps) {
    if (step.span.kind === 'call' || step.usage !== null) step.outcome = wasRefused(step) ? 'refused' : 'billed'
    if (step.toolCalls > 0 && step.parent?.span.tool === step.span.tool && step.parent.span.kind === 'tool') {
      // Two instrumentations of one tool run.
      if (step.span.scope !== step.parent.span.scope) step.parent.toolCalls = 0
    }
  }
  markContainers(steps)

  const nested = nestedCalls(steps)
  if (nested === null) return
  // Innermost first, so that each call knows what the calls beneath it turned out to be.
  for (let index = steps.length - 1; index >= 0; index--) {
    const outer = steps[index] as Step
    const inner = nested.get(outer)
    if (inner !== undefined) settleNested(outer, inner)
  }
}

/** An error with nothing to show for it. A client's estimate of the prompt is no sign that the model ran. */
function wasRefused({ span, usage }: Step): boolean {
  if (!span.failed) return false
  return usage === null
    ? span.outputBytes === 0 || span.responseId === ''
    : usage.output === 0 && span.responseId === ''
}

/** An agent, chain or step repeats the usage beneath it, whatever its own numbers say. */
function markContainers(steps: readonly Step[]): void {
  let usageBeneath: Map<Step, Step> | null = null
  for (let index = steps.length - 1; index >= 0; index--) {
    const step = steps[index] as Step
    const beneath = usageBeneath?.get(step)
    if (beneath !== undefined && step.usage !== null && step.span.kind !== 'call') wrap(step, beneath)
    const counted = step.outcome === 'billed' && step.usage !== null ? step : beneath
    if (counted === undefined || step.parent === null) continue
    usageBeneath ??= new Map()
    usageBeneath.set(step.parent, counted)
  }
}

/** The calls directly beneath each call. A tool hides them: a sub-agent's real call can sit under another real call. */
function nestedCalls(steps: readonly Step[]): Map<Step, Step[]> | null {
  if (!steps.some((step) => step.parent?.outcome === 'billed')) return null
  const enclosing = new Map<Step | null, Step>()
  const nested = new Map<Step, Step[]>()
  for (const step of steps) {
    const outer = enclosing.get(step.parent)
    if (step.outcome === 'billed') {
      if (outer !== undefined) append(nested, outer, step)
      enclosing.set(step, step)
    } else if (outer !== undefined && step.span.kind !== 'tool') {
      enclosing.set(step, outer)
    }
  }
  return nested
}

function settleNested(outer: Step, inner: readonly Step[]): void {
  const calls = inner.map((step) => (step.usage === null ? step.billed() : step))
  const counted = calls.filter((step) => step.usage !== null)
  const { usage } = outer
  if (usage === null) {
    const [first] = inner as [Step]
    if (inner.length > 1) wrap(outer, first)
    else if (!idsDiffer(outer, first)) markCopies(outer, first)
  } else if (counted.length === 0) {
    // The inner instrumentation saw no usage, as on a stream, so the outer span has the only counts.
    const same = inner.filter((step) => inner.length > 1 || !idsDiffer(outer, step))
    for (const step of same) markCopies(outer, step)
    outer.summedCalls = Math.max(outer.summedCalls, same.length)
  } else if (isSumOf(usage, counted)) {
    wrap(outer, counted[0] as Step)
  } else {
    const twin = counted.findLast((step) => sameCounts(usage, step.usage as Usage))
    if (twin !== undefined) markCopies(outer, twin)
  }
}

function idsDiffer({ span: a }: Step, { span: b }: Step): boolean {
  return a.responseId !== '' && b.responseId !== '' && a.responseId !== b.responseId
}

/** The calls may be recorded twice over, so each library's own are tried too. */
function isSumOf(usage: Usage, calls: readonly Step[]): boolean {
  const scopes = new Set(calls.map((step) => step.span.scope))
  const candidates = [calls, ...[...scopes].map((scope) => calls.filter((step) => step.span.scope === scope))]
  return candidates.some((steps) => steps.length > 1 && sameCounts(usage, sumOf(steps)))
}

function sumOf(steps: readonly Step[]): Usage {
  const sum: Usage = { input: 0, cache_read: 0, cache_write: 0, output: 0, parts: null }
  for (const usage of steps.map((step) => step.usage as Usage)) {
    sum.input += usage.input
    sum.cache_read += promptTokens(usage) - usage.input
    sum.output += usage.output
  }
  return sum
}

function wrap(wrapper: Step, beneath: Step): void {
  wrapper.outcome = 'wrapper'
  wrapper.billedAs = beneath.billed()
}
