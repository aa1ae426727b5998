import type { Settings } from '../../config/settings.ts'
import type { Price } from '../../pricing/types.ts'
import { dateOfDay, MINUTE_MS } from '../../schema/calendar.ts'
import { Block, flag } from '../../schema/native/block.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { costOf } from '../settle/charge.ts'
import { mergeTags } from '../settle/labels.ts'
import type { SettleRules } from '../settle/settle.ts'
import type { Step } from '../settle/step.ts'
import type { Tree } from '../settle/tree.ts'
import type { Pairs, Span } from '../span.ts'
import type { Breather } from './breathe.ts'
import { KEY_FIELDS, METERED_FIELDS, type RowKey, type SettledRow, STEP_FIELDS } from './step-fields.ts'

interface Options {
  agents: Settings['agents']
  /** A replay may follow a change of tool prices, which moves a tool's row between partitions. */
  replay: boolean
  expectedRows: number
}

const DELETION_FIELDS = { ...KEY_FIELDS, deleted: flag(() => 1) }

/** The rows that one round writes to `step_rows`, and the days and rate cards that they touch. */
export class StepRows {
  /** Given to the rows that are added from now on. */
  version = 0
  readonly prices = new Set<Price>()
  readonly #days = new Set<number>()
  /** A block for each partition: ClickHouse takes longer to split a block than to store it. */
  #metered: Block<SettledRow>
  #unmetered: Block<SettledRow>
  readonly #deletions: RowKey[] = []
  readonly #rules: SettleRules
  readonly #agentTags: Map<string, Pairs>
  readonly #replay: boolean

  constructor(rules: SettleRules, { agents, replay, expectedRows }: Options) {
    this.#rules = rules
    this.#agentTags = new Map(Object.entries(agents).map(([agent, tags]) => [agent, Object.entries(tags).flat()]))
    this.#replay = replay
    this.#metered = new Block(METERED_FIELDS, Math.ceil(0.6 * expectedRows))
    this.#unmetered = new Block(STEP_FIELDS, Math.ceil(0.7 * expectedRows))
  }

  days(): string[] {
    return [...this.#days].map(dateOfDay)
  }

  async add(tree: Tree, breather: Breather): Promise<void> {
    this.#addSuperseded(tree)
    for (const step of tree.steps) {
      this.#addStep(step)
      if (breather.due(1)) await breather.breathe()
    }
  }

  /** Inserts the rows added so far. */
  async flush({ engine }: Warehouse): Promise<void> {
    const blocks = [this.#metered, this.#unmetered]
    this.#metered = new Block(METERED_FIELDS, 0)
    this.#unmetered = new Block(STEP_FIELDS, 0)
    // Deletions first: between the two, a reader then misses a row rather than counts it twice.
    await engine.insertBlock('step_rows', new Block<RowKey>(DELETION_FIELDS, 0).add(this.#deletions.splice(0)))
    await Promise.all(blocks.map((block) => engine.insertBlock('step_rows', block)))
  }

  #addStep(step: Step): void {
    const { span, labels } = step
    const metered = this.#isMetered(span)
    const cost = costOf(step, this.#rules.book)
    const day = this.#rules.dayOf(span.startMs)
    const ownership = this.#agentTags.size === 0 ? undefined : this.#agentTags.get(labels.agent)
    const tags = ownership === undefined ? labels.tags : mergeTags(ownership, labels.tags)
    const block = metered ? this.#metered : this.#unmetered
    block.push({
      version: this.version,
      span,
      metered,
      step,
      labels,
      tags,
      day,
      cost,
      usage: cost.status === '' ? null : step.usage,
    })

    this.#days.add(day)
    if (cost.call !== null) this.prices.add(cost.call.price)
    if (cost.tool !== null) this.prices.add(cost.tool.price)
    if (this.#replay && isPlainTool(span)) this.#delete(span, !metered)
  }

  /** Deletes the rows that losing copies may have left under other keys. */
  #addSuperseded({ steps, superseded }: Tree): void {
    if (superseded.length === 0) return
    const winners = new Map(steps.map(({ span }) => [span.spanId, span]))
    for (const copy of superseded) {
      const winner = winners.get(copy.spanId) as Span
      const moved = Math.floor(copy.startMs / MINUTE_MS) !== Math.floor(winner.startMs / MINUTE_MS)
      const lanes = isPlainTool(copy) && (moved || !isPlainTool(winner)) ? [true, false] : [this.#isMetered(copy)]
      for (const metered of lanes) if (moved || metered !== this.#isMetered(winner)) this.#delete(copy, metered)
    }
  }

  #isMetered(span: Span): boolean {
    if (span.kind === 'call' || span.usage !== null) return true
    return span.tool !== '' && this.#rules.book.chargeTool(span.tool, span.startMs, 1) !== null
  }

  #delete(span: Span, metered: boolean): void {
    this.#deletions.push({ version: this.version, span, metered })
    this.#days.add(this.#rules.dayOf(span.startMs))
  }
}

/** Whether it is metered depends on the settings alone. */
function isPlainTool(span: Span): boolean {
  return span.tool !== '' && span.kind !== 'call' && span.usage === null
}
