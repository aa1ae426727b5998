import type { Settings } from '../../config/settings.ts'
import type { Price } from '../../pricing/types.ts'
import { promptTokens } from '../../pricing/usage.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'
import { TsvWriter } from '../../schema/tsv.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { responseHashOf } from '../log/keys.ts'
import { partPairs } from '../log/span-row.ts'
import { costOf, type StepCost } from '../settle/charge.ts'
import { responseIdOf } from '../settle/duplicates.ts'
import { businessPathOf, type Labels, mergeTags } from '../settle/labels.ts'
import type { SettleRules } from '../settle/settle.ts'
import type { Step } from '../settle/step.ts'
import { stepNameOf, stepTypeOf } from '../settle/step-names.ts'
import type { Tree } from '../settle/tree.ts'
import type { Pairs, Span } from '../span.ts'

const KEY_COLUMNS = 'version deleted metered start_time trace_id span_id'.split(' ')

/** In the order of `#writeStep`. */
const STEP_COLUMNS = `parent_span_id day duration_ms name kind scope failed agent_run_id long_run route
  business_path business_type agent tenant step step_type step_index tool service environment user session
  agent_version prompt_version tags
  model sent_model provider tier outcome billed_trace_id billed_span_id
  price_status price_id tool_price_id missing_fees calls unpriced_calls
  input_tokens cache_read_tokens cache_write_tokens output_tokens usage_parts
  input_cost_usd cache_read_cost_usd cache_write_cost_usd output_cost_usd other_cost_usd cache_savings_usd
  reported_cost_usd claimed_prompt_tokens claimed_output_tokens claimed_cost_usd stray response_hash
  summed_calls tool_calls context_window finish_reason first_token_ms input_hash input_bytes output_bytes details`.split(
  /\s+/,
)

const BYTES_PER_ROW = 480

/** The rows that one round writes to `step_rows`, and the days and rate cards that they touch. */
export class StepRows {
  readonly days = new Set<string>()
  readonly prices = new Set<Price>()
  readonly #rows: TsvWriter
  readonly #deletions = new TsvWriter()
  readonly #rules: SettleRules
  readonly #agentTags: Map<string, Pairs>
  readonly #version: number

  constructor(rules: SettleRules, agents: Settings['agents'], version: number, expectedRows: number) {
    this.#rules = rules
    this.#agentTags = new Map(Object.entries(agents).map(([agent, tags]) => [agent, Object.entries(tags).flat()]))
    this.#version = version
    this.#rows = new TsvWriter(expectedRows * BYTES_PER_ROW)
  }

  /** A replay may follow a change of tool prices, which moves a tool's row between partitions. */
  addStep(step: Step, replay: boolean): void {
    const { span } = step
    const metered = this.#isMetered(span)
    this.#writeKey(this.#rows, span, metered, false)
    this.#writeStep(step, costOf(step, this.#rules.book))
    if (replay && isPlainTool(span)) this.#delete(span, !metered)
  }

  /** Deletes the rows that losing copies may have left under other keys. */
  addSuperseded({ steps, superseded }: Tree): void {
    if (superseded.length === 0) return
    const winners = new Map(steps.map(({ span }) => [span.spanId, span]))
    for (const copy of superseded) {
      const winner = winners.get(copy.spanId) as Span
      const moved = Math.floor(copy.startMs / MINUTE_MS) !== Math.floor(winner.startMs / MINUTE_MS)
      for (const metered of isPlainTool(copy) ? [true, false] : [this.#isMetered(copy)]) {
        if (moved || metered !== this.#isMetered(winner)) this.#delete(copy, metered)
      }
    }
  }

  async insert({ engine }: Warehouse): Promise<void> {
    // Deletions first: between the two, a reader then misses a row rather than counts it twice.
    if (this.#deletions.byteLength > 0) await engine.insertTsv('step_rows', KEY_COLUMNS, this.#deletions.finish())
    if (this.#rows.byteLength > 0)
      await engine.insertTsv('step_rows', [...KEY_COLUMNS, ...STEP_COLUMNS], this.#rows.finish())
  }

  #isMetered(span: Span): boolean {
    if (span.kind === 'call' || span.usage !== null) return true
    return span.tool !== '' && this.#rules.book.chargeTool(span.tool, span.startMs, 1) !== null
  }

  #delete(span: Span, metered: boolean): void {
    this.#writeKey(this.#deletions, span, metered, true)
    this.#deletions.endRow()
    this.days.add(this.#rules.dayOf(span.startMs))
  }

  #writeKey(row: TsvWriter, span: Span, metered: boolean, deleted: boolean): void {
    row.integer(this.#version).flag(deleted).flag(metered).time(span.startMs).text(span.traceId).text(span.spanId)
  }

  #writeStep(step: Step, cost: StepCost): void {
    const row = this.#rows
    const { span, labels, model } = step
    const day = this.#rules.dayOf(span.startMs)
    this.days.add(day)
    row.text(span.parentId).text(day)
    row.integer(span.endMs - span.startMs).text(span.name)
    row.text(span.kind).text(span.scope).flag(span.failed)
    row.text(step.run).flag(step.longRun).text(step.route)

    row.text(businessPathOf(labels)).text(labels.business_type).text(labels.agent).text(labels.tenant)
    row.text(stepNameOf(step)).text(stepTypeOf(step)).text(labels.step_index).text(labels.tool)
    row.text(labels.service).text(labels.environment).text(labels.user).text(labels.session)
    row.text(labels.agent_version).text(labels.prompt_version).map(this.#tagsOf(labels))

    const billedAs = step.billedAs === null ? null : step.billed().span
    row.text(model?.name ?? '').text(model?.sentName ?? '')
    row.text(model?.provider ?? '').text(step.tier)
    row.text(cost.outcome).text(billedAs?.traceId ?? '')
    row.text(billedAs?.spanId ?? '')
    this.#writeCost(step, cost)

    row.flag(step.stray).integer(step.outcome === '' ? 0 : responseHashOf(responseIdOf(step)))
    row.integer(cost.status === '' ? 0 : step.summedCalls).integer(step.toolCalls)
    row.integer(model?.contextWindow ?? 0).text(span.finishReason)
    row.integer(span.firstTokenMs).integer(span.inputHash).integer(span.inputBytes).integer(span.outputBytes)
    row.map(span.details).endRow()
  }

  #writeCost(step: Step, { status, call, tool, other, claimed }: StepCost): void {
    const row = this.#rows
    const usage = status === '' ? null : step.usage
    const claim = status === '' ? step.usage : null
    if (call !== null) this.prices.add(call.price)
    if (tool !== null) this.prices.add(tool.price)
    const parts = partPairs(usage?.parts)

    row.text(status).text(call?.price.id ?? '')
    row.text(tool?.price.id ?? '').text(call?.missingFees ?? '')
    row.flag(status !== '').flag(status === 'unknown_model' || status === 'no_usage')
    row.integer(usage?.input ?? 0).integer(usage?.cache_read ?? 0)
    row.integer(usage?.cache_write ?? 0).integer(usage?.output ?? 0)
    row.map(tool === null ? parts : [...parts, 'tool_call', step.toolCalls])
    row.usd(call?.input ?? 0n).usd(call?.cache_read ?? 0n)
    row.usd(call?.cache_write ?? 0n).usd(call?.output ?? 0n)
    row.usd(other).usd(call?.cacheSavings ?? 0n)
    row.usd(step.span.reportedCost).integer(claim === null ? 0 : promptTokens(claim))
    row.integer(claim?.output ?? 0).usd(claimed)
  }

  #tagsOf(labels: Labels): Pairs {
    const ownership = this.#agentTags.size === 0 ? undefined : this.#agentTags.get(labels.agent)
    return ownership === undefined ? labels.tags : mergeTags(ownership, labels.tags)
  }
}

/** Whether it is metered depends on the settings alone. */
function isPlainTool(span: Span): boolean {
  return span.tool !== '' && span.kind !== 'call' && span.usage === null
}
