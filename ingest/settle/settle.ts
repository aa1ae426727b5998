import type { ModelSpelling, PriceBook } from '../../pricing/types.ts'
import type { Span } from '../span.ts'
import { markDuplicatesAcrossTraces, markDuplicatesInTrace } from './duplicates.ts'
import type { Labeller } from './labeller.ts'
import { fillLabels } from './labels.ts'
import { markRun, type RunParts } from './runs.ts'
import type { Step } from './step.ts'
import { buildTree, type Tree } from './tree.ts'
import { markCalls } from './wrappers.ts'

/** All that settling depends on besides the spans. */
export interface SettleRules {
  labeller: Labeller
  book: PriceBook
  /** An instant's day in the settings' time zone, counted from 1970. */
  dayOf: (epochMs: number) => number
}

/** Settles what one trace can tell by itself. `spans` may come in any order, and with copies. */
export function settleTrace(spans: readonly Span[], { labeller, book }: SettleRules): Tree {
  const tree = buildTree(spans)
  const { steps } = tree
  labeller.label(steps)
  markCalls(steps)
  for (const step of steps) if (step.outcome !== '') step.model = book.model(step.span)
  markDuplicatesInTrace(steps)
  for (const step of steps) {
    if (step.outcome !== 'billed') continue
    fillFromCopies(step, book)
    step.stray = step.labels.tenant === '' && (isParentless(step) || (step.copies?.some(isParentless) ?? false))
  }
  return tree
}

/**
 * Settles what spans several traces: copies of one call, and runs. `trees` must hold every trace that shares
 * either with one of them, but for the runs that `isSprawling` names.
 */
export function settleTogether(
  trees: readonly Tree[],
  rules: SettleRules,
  isSprawling: (run: string) => boolean,
): void {
  if (trees.some(({ steps }) => steps.some((step) => step.stray))) {
    const calls = trees.flatMap(({ steps }) => steps.filter((step) => step.outcome === 'billed'))
    markDuplicatesAcrossTraces(calls)
    for (const call of calls) if (call.outcome === 'billed') fillFromCopies(call, rules.book)
    for (const call of calls) if (call.outcome === 'duplicate') adopt(call)
  }
  for (const [run, parts] of runsOf(trees)) markRun(parts, isSprawling(run), rules.dayOf)
}

function isParentless(step: Step): boolean {
  return step.span.parentId === ''
}

function fillFromCopies(call: Step, book: PriceBook): void {
  if (call.copies === null) return
  const { responseModel, requestModel, provider, host } = call.span
  const spelling: ModelSpelling = { responseModel, requestModel, provider, host }
  for (const { labels, span } of call.copies) {
    call.labels = fillLabels(call.labels, labels)
    call.tier ||= span.tier
    for (const field of Object.keys(spelling) as (keyof ModelSpelling)[]) spelling[field] ||= span[field]
  }
  call.model = book.model(spelling)
}

/** A stray belongs to the run of the trace that has its other copy, whichever of the two is billed. */
function adopt(copy: Step): void {
  const billed = copy.billed()
  const [stray, home] = billed.stray && !copy.stray ? [billed, copy] : [copy, billed]
  if (stray.stray) stray.labels = { ...fillLabels(stray.labels, home.labels), run: stray.labels.run || home.run }
}

function runsOf(trees: readonly Tree[]): Map<string, RunParts> {
  const runs = new Map<string, RunParts>()
  for (const { steps } of trees) {
    for (const step of steps) {
      const parts = runs.get(step.run)
      const part = parts?.at(-1)
      if (parts === undefined) runs.set(step.run, [[step]])
      else if (part?.[0]?.span.traceId === step.span.traceId) part.push(step)
      else parts.push([step])
    }
  }
  return runs
}
