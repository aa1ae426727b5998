import type { Model } from '../../pricing/types.ts'
import { promptTokens, type Usage } from '../../pricing/usage.ts'
import type { Outcome } from '../../schema/tables.ts'
import type { Span } from '../span.ts'
import { type Labels, NO_LABELS } from './labels.ts'

/** A span in its trace, with what settling has decided about it so far. */
export class Step {
  readonly span: Span
  /** `null` unless the span counted something. */
  readonly usage: Usage | null
  parent: Step | null = null
  /** 1 for a root; 0 until the step is placed in its tree. */
  depth = 0
  labels: Labels = NO_LABELS
  outcome: Outcome = ''
  /** For a wrapper or a duplicate: a step that is nearer to the billed one. */
  billedAs: Step | null = null
  /** For a billed call: the other records of it. */
  copies: Step[] | null = null
  model: Model | null = null
  tier: string
  /** How many model calls the counts cover. */
  summedCalls: number
  /** How many times the span itself ran its tool. */
  toolCalls: number
  stray = false
  /** Some span above it has not arrived. */
  orphan = false
  route = ''
  longRun = false

  constructor(span: Span) {
    const { usage } = span
    this.span = span
    this.usage = usage !== null && (promptTokens(usage) + usage.output > 0 || usage.parts !== null) ? usage : null
    this.tier = span.tier
    this.summedCalls = span.kind === 'tool' ? 1 : span.repeats
    this.toolCalls = span.kind === 'tool' ? span.repeats : span.tool === '' ? 0 : 1
  }

  /** The step that carries this one's cost: itself, unless it is a wrapper or a duplicate. */
  billed(): Step {
    let step: Step = this
    while (step.billedAs !== null) step = step.billedAs
    return step
  }

  get run(): string {
    return this.labels.run || this.span.traceId
  }
}

/** A total order, so that nothing depends on the order of arrival. */
export function inTimeOrder({ span: a }: Step, { span: b }: Step): number {
  return (
    a.startMs - b.startMs || a.endMs - b.endMs || compareText(a.spanId, b.spanId) || compareText(a.traceId, b.traceId)
  )
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}

/** Above zero when `a` tells more: first by the classes and parts that change the price, then by tokens. */
export function compareRichness(a: Usage | null, b: Usage | null): number {
  if (a === null || b === null) return Number(a !== null) - Number(b !== null)
  return detailOf(a) - detailOf(b) || promptTokens(a) + a.output - promptTokens(b) - b.output
}

function detailOf({ cache_read, cache_write, parts }: Usage): number {
  const pricedParts = Object.keys(parts ?? {}).filter((part) => part !== 'reasoning').length
  return 4 * (Math.sign(cache_read) + Math.sign(cache_write)) + pricedParts
}

/** Libraries differ on whether they see the cache, so either the uncached or the whole prompt may agree. */
export function sameCounts(a: Usage, b: Usage): boolean {
  return a.output === b.output && (a.input === b.input || promptTokens(a) === promptTokens(b))
}
