import Big from 'big.js'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { isFee } from '../../pricing/rates.ts'
import type { Price, PriceUnit } from '../../pricing/types.ts'
import { TOKEN_CLASSES, USAGE_PARTS, type UsagePart } from '../../pricing/usage.ts'
import type { Sums, Usd } from '../../schema/measures.ts'
import type { StepRow } from '../../schema/tables.ts'

/** One line of the arithmetic behind a step's cost. The lines add up to it. */
export interface ChargeLine {
  /** `reported` is the cost that the span stated, which is used where there is no price. */
  unit: PriceUnit | 'reported'
  count: number
  /** Dollars for `per` of the unit, or `null` when it has no rate. */
  rate: string | null
  per: number
  cost_usd: Usd
}

type Priced = Sums & Pick<StepRow, 'price_id' | 'tool_price_id' | 'price_status' | 'usage_parts' | 'summed_calls'>

export function chargesOf(step: Priced, prices: Record<string, Price>): ChargeLine[] {
  const rates = { ...prices[step.price_id]?.rates, ...prices[step.tool_price_id]?.rates }
  const line = (unit: PriceUnit, count: number): ChargeLine => {
    const [rate = null, per] = [rates[unit], isFee(unit) ? 1000 : 1_000_000]
    const cost = new Big(rate ?? 0).times(count).div(per)
    return { unit, count, rate, per, cost_usd: formatUsd(parseUsd(cost.toFixed())) }
  }
  const parts = Object.entries(step.usage_parts) as [UsagePart | 'tool_call', number][]
  const classOf = (unit: UsagePart | 'tool_call'): string | null => (unit === 'tool_call' ? null : USAGE_PARTS[unit])

  const lines = TOKEN_CLASSES.flatMap((unit) => {
    const own = parts.filter(([part]) => classOf(part) === unit && rates[part]).map((part) => line(...part))
    const rest = own.reduce((left, { count }) => left - count, step[`${unit}_tokens`])
    return [{ ...line(unit, rest), cost_usd: without(step[`${unit}_cost_usd`], own) }, ...own]
  })
  const fees = parts.filter(([part]) => classOf(part) === null).map((part) => line(...part))
  if (rates.request) fees.push(line('request', step.summed_calls))
  if (step.price_status === 'reported')
    fees.push({ unit: 'reported', count: 1, rate: null, per: 1, cost_usd: without(step.other_cost_usd, fees) })
  return [...lines, ...fees].filter(({ count }) => count > 0)
}

function without(total: Usd, lines: readonly ChargeLine[]): Usd {
  return formatUsd(lines.reduce((left, line) => left - parseUsd(line.cost_usd), parseUsd(total)))
}
