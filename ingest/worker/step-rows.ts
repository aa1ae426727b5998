import { free } from '../../config/bytes.ts'
import type { Settings } from '../../config/settings.ts'
import type { Price } from '../../pricing/types.ts'
import { dateOfDay, MINUTE_MS } from '../../schema/calendar.ts'
import { BlockBuilder, blockOf, flag } from '../../schema/native/block.ts'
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
  /** The writes of the round before, which have to succeed first. */
  after: Promise<void>
  agents: Settings['agents']
  /** A replay may follow a change of tool prices, which moves a tool's row between partitions. */
  replay: boolean
  /** Stores all that has to be stored before steps of these days and prices. */
  prepare(days: string[], prices: Price[]): Promise<unknown>
}

/** A block for each partition: ClickHouse takes longer to split a block than to store it. */
type Builders = Record<'metered' | 'unmetered', BlockBuilder<SettledRow>>

export function stepBuilders(): Builders {
  return { metered: new BlockBuilder(METERED_FIELDS), unmetered: new BlockBuilder(STEP_FIELDS) }
}

const DELETION_FIELDS = { ...KEY_FIELDS, deleted: flag(() => 1) }
const ROWS_PER_WRITE = 120_000

/** Writes one round's rows to `step_rows`. A large round goes on settling while its earlier rows are written. */
export class StepRows {
  /** Given to the rows that are added from now on. */
  version = 0
  readonly #warehouse: Warehouse
  readonly #builders: Builders
  readonly #rules: SettleRules
  readonly #options: Options
  readonly #agentTags: Map<string, Pairs>
  readonly #prices = new Set<Price>()
  readonly #days = new Set<number>()
  readonly #deletions: RowKey[] = []
  #writing: Promise<void>

  constructor(warehouse: Warehouse, builders: Builders, rules: SettleRules, options: Options) {
    this.#warehouse = warehouse
    this.#builders = builders
    this.#rules = rules
    this.#options = options
    this.#writing = options.after
    const agents = Object.entries(options.agents)
    this.#agentTags = new Map(agents.map(([agent, tags]) => [agent, Object.entries(tags).flat()]))
  }

  async add(tree: Tree, breather: Breather): Promise<void> {
    this.#addSuperseded(tree)
    for (const step of tree.steps) {
      this.#addStep(step)
      if (breather.due(1)) await breather.breathe()
    }
    if (this.#builders.metered.rows + this.#builders.unmetered.rows >= ROWS_PER_WRITE) await this.beginWriting()
  }

  /** Resolves once the rows added so far are stored. */
  async flush(): Promise<void> {
    await this.beginWriting()
    await this.written()
  }

  /** Resolves once the writes that have begun have ended. */
  written(): Promise<void> {
    return this.#writing
  }

  /** Resolves once no write is under way, however it ended. */
  async idle(): Promise<void> {
    await this.#writing.catch(() => undefined)
  }

  /** Resolves once the rows added so far have left the builders. */
  async beginWriting(): Promise<void> {
    await this.#writing
    this.#writing = this.#write()
    // Its failure is thrown by whatever waits for it next.
    void this.idle()
  }

  async #write(): Promise<void> {
    const { engine } = this.#warehouse
    const deletions = blockOf<RowKey>(DELETION_FIELDS, this.#deletions.splice(0))
    const blocks = Object.values(this.#builders).map((builder) => builder.take())
    await this.#options.prepare([...this.#days].map(dateOfDay), [...this.#prices])
    // Deletions first: between the two, a reader then misses a row rather than counts it twice.
    await engine.insertBlock('step_rows', deletions)
    // One at a time, since each takes ClickHouse several times its size in memory.
    for (const block of blocks) {
      await engine.insertBlock('step_rows', block)
      free(block.bytes)
    }
  }

  #addStep(step: Step): void {
    const { span, labels } = step
    const metered = this.#isMetered(span)
    const cost = costOf(step, this.#rules.book)
    const day = this.#rules.dayOf(span.startMs)
    const ownership = this.#agentTags.size === 0 ? undefined : this.#agentTags.get(labels.agent)
    const tags = ownership === undefined ? labels.tags : mergeTags(ownership, labels.tags)
    const builder = metered ? this.#builders.metered : this.#builders.unmetered
    builder.push({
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
    if (cost.call !== null) this.#prices.add(cost.call.price)
    if (cost.tool !== null) this.#prices.add(cost.tool.price)
    if (this.#options.replay && isPlainTool(span)) this.#delete(span, !metered)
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
