import type { Charge, PriceBook } from '../../pricing/types.ts'
import type { Outcome, PriceStatus } from '../../schema/tables.ts'
import type { Step } from './step.ts'

/** What a step costs. Amounts are in picodollars. */
export interface StepCost {
  outcome: Outcome
  /** '' unless the step is a billed model call. */
  status: PriceStatus
  call: Charge | null
  tool: Charge | null
  /** Fees, the tool's price, or the call's own figure when we have no price. */
  other: bigint
  /** What billing an unbilled step as well would have added. */
  claimed: bigint
}

/** A million dollars: more than a cost column holds, and more than any real call costs. */
const MAX_COST = 10n ** 18n

const FREE: StepCost = { outcome: '', status: '', call: null, tool: null, other: 0n, claimed: 0n }

export function costOf(step: Step, book: PriceBook): StepCost {
  const { span, usage, outcome } = step
  const mayBillTool = step.toolCalls > 0 && (outcome === 'billed' || outcome === '' || span.kind === 'tool')
  const tool = mayBillTool && !span.failed ? plausible(book.chargeTool(span.tool, span.startMs, step.toolCalls)) : null
  if (outcome === '' && tool === null) return FREE

  const toolFee = tool?.other ?? 0n
  const facts = usage && {
    usage,
    at: span.startMs,
    tier: step.tier,
    calls: outcome === 'wrapper' ? 2 : step.summedCalls,
  }
  const call = facts && plausible(step.model?.charge(facts) ?? null)
  if (outcome !== 'billed') {
    const claimed = call === null ? 0n : totalOf(call)
    return { outcome: tool === null ? outcome : 'billed', status: '', call: null, tool, other: toolFee, claimed }
  }
  if (call !== null) return { outcome, status: 'priced', call, tool, other: call.other + toolFee, claimed: 0n }

  const reported = usage === null ? 0n : reportedCostOf(step)
  const status = usage === null ? 'no_usage' : reported > 0n ? 'reported' : 'unknown_model'
  return { outcome, status, call, tool, other: reported + toolFee, claimed: 0n }
}

function reportedCostOf(step: Step): bigint {
  return [step, ...(step.copies ?? [])].find(({ span }) => span.reportedCost > 0n)?.span.reportedCost ?? 0n
}

function totalOf(charge: Charge): bigint {
  return charge.input + charge.cache_read + charge.cache_write + charge.output + charge.other
}

function plausible(charge: Charge | null): Charge | null {
  return charge !== null && totalOf(charge) < MAX_COST && charge.cacheSavings < MAX_COST ? charge : null
}
