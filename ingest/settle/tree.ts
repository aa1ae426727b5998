import { spanText } from '../log/span-row.ts'
import type { Span } from '../span.ts'
import { compareRichness, compareText, inTimeOrder, Step } from './step.ts'

export interface Tree {
  /** One step per span id, every parent before its children, and otherwise in time order. */
  steps: Step[]
  /** Copies that lost to another of the same span id. */
  superseded: Span[]
}

const ON_PATH = -1

/** Arranges the spans of one trace. There is no recursion: traces can be deep, and parents cyclic. */
export function buildTree(spans: readonly Span[]): Tree {
  const byId = new Map<string, Step>()
  const superseded: Span[] = []
  for (const span of spans) {
    const rival = byId.get(span.spanId)?.span
    const wins = rival === undefined || compareCopies(span, rival) > 0
    if (wins) byId.set(span.spanId, new Step(span))
    if (rival !== undefined) superseded.push(wins ? rival : span)
  }

  const steps: Step[] = []
  const path: Step[] = []
  for (const start of [...byId.values()].sort(inTimeOrder)) {
    for (let step: Step | null = start; step?.depth === 0; step = step.parent) {
      step.depth = ON_PATH
      path.push(step)
      const parent: Step | undefined = byId.get(step.span.parentId)
      if (parent !== undefined && parent.depth !== ON_PATH) step.parent = parent
    }
    for (let step = path.pop(); step !== undefined; step = path.pop()) {
      step.depth = (step.parent?.depth ?? 0) + 1
      step.orphan = step.parent?.orphan ?? (step.span.parentId !== '' && !byId.has(step.span.parentId))
      steps.push(step)
    }
  }
  return { steps, superseded }
}

function compareCopies(a: Span, b: Span): number {
  return a.endMs - b.endMs || compareRichness(a.usage, b.usage) || compareText(spanText(a), spanText(b))
}
