import { append } from '../../config/multimap.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Batch } from '../log/batch.ts'
import { type LogPlace, readPlaces } from '../log/read-log.ts'
import { type SettleRules, settleTrace } from '../settle/settle.ts'
import type { Tree } from '../settle/tree.ts'
import type { Span } from '../span.ts'
import type { IndexNotes } from './index-notes.ts'

/** Gets one round the whole of each trace that it asks for: from memory where it can, else from the log. */
export class Traces {
  /** By key, how many spans each trace that was asked for has. */
  readonly sizes = new Map<number, number>()
  readonly #warehouse: Warehouse
  readonly #notes: IndexNotes
  readonly #inMemory: Map<number, Batch[]>
  readonly #rules: SettleRules
  readonly #fetched = new Map<number, Batch[]>()

  constructor(warehouse: Warehouse, notes: IndexNotes, inMemory: Map<number, Batch[]>, rules: SettleRules) {
    this.#warehouse = warehouse
    this.#notes = notes
    this.#inMemory = inMemory
    this.#rules = rules
  }

  /** Whether a key that has been looked up can be settled without `fetch`. */
  isAtHand(key: number): boolean {
    return this.#placesToRead(key).length === 0
  }

  /** To be awaited before other keys are settled. */
  async fetch(keys: Iterable<number>): Promise<void> {
    await this.#notes.lookUp(keys)
    const places = [...keys].flatMap((key) => this.#placesToRead(key))
    for (const batch of await readPlaces(this.#warehouse, places)) {
      for (const key of batch.traceKeys()) append(this.#fetched, key, batch)
    }
  }

  #placesToRead(key: number): LogPlace[] {
    if (this.#fetched.has(key)) return []
    return this.#notes
      .of(key)
      .filter(({ relation, target }) => relation === 'batch' && !this.#inMemory.has(target))
      .map(({ target }) => ({ batch: target, key }))
  }

  /** The agent traces under a key, each settled by itself: one at most, unless two ids collide. */
  settle(key: number): Tree[] {
    const spans: Span[] = []
    for (const batch of this.#fetched.get(key) ?? []) batch.collect(key, spans)
    for (const { relation, target } of this.#notes.of(key)) {
      if (relation === 'batch') for (const batch of this.#inMemory.get(target) ?? []) batch.collect(key, spans)
    }
    this.sizes.set(key, spans.length)
    return byTraceId(spans)
      .filter(isAgentTrace)
      .map((trace) => settleTrace(trace, this.#rules))
  }
}

function byTraceId(spans: Span[]): Span[][] {
  if (spans.every((span) => span.traceId === spans[0]?.traceId)) return [spans]
  const traces = new Map<string, Span[]>()
  for (const span of spans) append(traces, span.traceId, span)
  return [...traces.values()]
}

/** Other traces have no steps. */
function isAgentTrace(spans: readonly Span[]): boolean {
  return spans.some((span) => span.kind !== 'other' || span.usage !== null)
}

export function namedRuns({ steps }: Tree): string[] {
  const runs = new Set<string>()
  for (const { labels, span } of steps) if (labels.run !== '' && labels.run !== span.traceId) runs.add(labels.run)
  return [...runs]
}
