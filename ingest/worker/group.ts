import type { LRUCache } from 'lru-cache'
import type { Database } from '../../schema/kysely.ts'
import { keyOf } from '../log/keys.ts'
import { type LogPlace, readPlaces } from '../log/read-log.ts'
import { append } from '../multimap.ts'
import { MAX_JOINED_TRACES } from '../settle/runs.ts'
import { type SettleRules, settleTogether, settleTrace } from '../settle/settle.ts'
import type { Step } from '../settle/step.ts'
import type { Tree } from '../settle/tree.ts'
import type { Span } from '../span.ts'
import { Breather } from './breathe.ts'
import { around, minuteOf, strayKeyOf, tracesWithCopies } from './neighbours.ts'
import type { IndexEntry, TraceIndex } from './trace-index.ts'

export interface GroupSources {
  db: Database
  index: TraceIndex
  /** By key, every span of the traces that were waiting for a parent when last settled. */
  openTraces: LRUCache<number, Span[]>
  rules: SettleRules
}

/** The traces of one round: those with new spans, and every trace that shares a run or a call with them. */
export class Group {
  /** Agent traces only: the others have no steps. */
  readonly trees: Tree[] = []
  /** To store before the steps, so that whatever a step depends on can be found again after a crash. */
  readonly newEntries: IndexEntry[] = []
  /** To store after them: from then on the run's earlier traces are no longer settled again. */
  readonly sprawlingEntries: IndexEntry[] = []
  /** By key, how many spans each trace has. */
  readonly sizes = new Map<number, number>()

  readonly #sources: GroupSources
  readonly #entries = new Map<number, IndexEntry[]>()
  readonly #members = new Map<number, number[]>()
  readonly #breather = new Breather()

  constructor(sources: GroupSources) {
    this.#sources = sources
  }

  /**
   * `arrivals` has the new spans by trace key; an empty list settles a trace again.
   * `wholeBatches` are the batches that were read whole from the log for them.
   */
  async settle(arrivals: Map<number, Span[]>, wholeBatches: ReadonlySet<number>): Promise<void> {
    for (let keys = new Set(arrivals.keys()); keys.size > 0; ) {
      await this.#lookUp(keys)
      const related = new Set<number>()
      const trees = await this.#settleEach(await this.#load(keys, arrivals, wholeBatches, related), related)
      for (const traceId of await this.#neighboursOf(trees)) related.add(keyOf(traceId))
      keys = new Set([...related].filter((key) => !this.sizes.has(key)))
    }
    const sprawling = this.#linkRuns()
    settleTogether(this.trees, this.#sources.rules, (run) => sprawling.size > 0 && sprawling.has(keyOf(run)))
    this.#linkCopies()
  }

  /** Notes which batches hold which traces. */
  async indexPlaces(places: Map<number, number[]>): Promise<void> {
    await this.#lookUp(places.keys())
    for (const [key, batches] of places) for (const batch of batches) this.#note(key, 'batch', batch)
  }

  async #lookUp(keys: Iterable<number>): Promise<void> {
    const missing = [...keys].filter((key) => !this.#entries.has(key))
    for (const [key, entries] of await this.#sources.index.lookup(missing)) this.#entries.set(key, entries)
  }

  #entriesOf(key: number): IndexEntry[] {
    return this.#entries.get(key) as IndexEntry[]
  }

  #note(key: number, relation: IndexEntry['relation'], target: number, into = this.newEntries): void {
    const entries = this.#entriesOf(key)
    if (entries.some((entry) => entry.target === target && entry.relation === relation)) return
    const entry = { key, relation, target }
    entries.push(entry)
    into.push(entry)
  }

  #isSprawling(key: number): boolean {
    return this.#entriesOf(key).some((entry) => entry.relation === 'sprawling')
  }

  async #load(
    keys: Set<number>,
    arrivals: Map<number, Span[]>,
    wholeBatches: ReadonlySet<number>,
    related: Set<number>,
  ): Promise<Map<number, Span[]>> {
    const traces = new Map<number, Span[]>()
    const places: LogPlace[] = []
    for (const key of keys) {
      const arrived = arrivals.get(key) ?? []
      const remembered = this.#sources.openTraces.get(key)
      traces.set(key, remembered === undefined ? arrived : remembered.concat(arrived))
      const sprawling = this.#isSprawling(key)
      for (const { relation, target } of this.#entriesOf(key)) {
        if (relation === 'link' || (relation === 'member' && !sprawling)) related.add(target)
        const inHand = remembered !== undefined || (arrived.length > 0 && wholeBatches.has(target))
        if (relation === 'batch' && !inHand) places.push({ batch: target, key })
      }
    }
    await readPlaces(this.#sources.db, places, (_, span) => append(traces, keyOf(span.traceId), span))
    return traces
  }

  async #settleEach(traces: Map<number, Span[]>, related: Set<number>): Promise<Tree[]> {
    const first = this.trees.length
    for (const [key, spans] of traces) {
      this.sizes.set(key, spans.length)
      if (spans.length === 0) continue
      const trees = byTraceId(spans)
        .filter(isAgentTrace)
        .map((trace) => settleTrace(trace, this.#sources.rules))
      if (trees.length === 0 || trees.some((tree) => tree.open)) this.#sources.openTraces.set(key, spans)
      else this.#sources.openTraces.delete(key)
      for (const tree of trees) {
        this.trees.push(tree)
        for (const run of namedRuns(tree)) {
          related.add(keyOf(run))
          append(this.#members, keyOf(run), key)
        }
      }
      if (this.#breather.due(spans.length)) await this.#breather.breathe()
    }
    return this.trees.slice(first)
  }

  async #neighboursOf(trees: readonly Tree[]): Promise<Iterable<string>> {
    const calls: Step[] = []
    for (const { steps } of trees) for (const step of steps) if (step.outcome === 'billed') calls.push(step)
    const minutes = [...around(new Set(calls.map(minuteOf)))]
    await this.#lookUp(minutes.map(strayKeyOf))
    const nearStrays = around(minutes.filter((minute) => this.#entriesOf(strayKeyOf(minute)).length > 0))
    const exposed = calls.filter((call) => call.stray || nearStrays.has(minuteOf(call)))
    // The entry only has to exist; linking the key to itself leads nowhere.
    for (const key of new Set(
      exposed
        .filter((call) => call.stray)
        .map(minuteOf)
        .map(strayKeyOf),
    ))
      this.#note(key, 'link', key)
    return exposed.length === 0 ? [] : tracesWithCopies(this.#sources.db, exposed)
  }

  /** Returns the keys of the sprawling runs. */
  #linkRuns(): Set<number> {
    const sprawling = new Set<number>()
    for (const [run, traces] of this.#members) {
      const entries = this.#entriesOf(run)
      const size = new Set([
        ...traces,
        ...entries.filter((entry) => entry.relation === 'member').map((entry) => entry.target),
      ]).size
      if (size > MAX_JOINED_TRACES || this.#isSprawling(run)) {
        sprawling.add(run)
        this.#note(run, 'sprawling', 0, this.sprawlingEntries)
        continue
      }
      for (const trace of traces) this.#note(run, 'member', trace)
      // If a late parent moves a trace to another run, the traces that it leaves behind need a new route.
      if (entries.length > 1) for (const trace of traces) this.#note(trace, 'link', run)
    }
    return sprawling
  }

  #linkCopies(): void {
    for (const { steps } of this.trees) {
      for (const { span, billedAs } of steps) {
        if (billedAs === null || billedAs.span.traceId === span.traceId) continue
        const [here, there] = [keyOf(span.traceId), keyOf(billedAs.span.traceId)]
        this.#note(here, 'link', there)
        this.#note(there, 'link', here)
      }
    }
  }
}

/** Spans under one key are one trace, unless two ids collide. */
function byTraceId(spans: Span[]): Span[][] {
  const { traceId } = spans[0] as Span
  if (spans.every((span) => span.traceId === traceId)) return [spans]
  const traces = new Map<string, Span[]>()
  for (const span of spans) append(traces, span.traceId, span)
  return [...traces.values()]
}

function isAgentTrace(spans: readonly Span[]): boolean {
  return spans.some((span) => span.kind !== 'other' || span.usage !== null)
}

function namedRuns({ steps }: Tree): Set<string> {
  const runs = new Set<string>()
  for (const { labels, span } of steps) if (labels.run !== '' && labels.run !== span.traceId) runs.add(labels.run)
  return runs
}
