import { groupBy } from '../../config/multimap.ts'
import { parseUsd, sumBy } from '../../pricing/money.ts'
import type { CostRow } from '../../queries/sum-cost.ts'
import type { CountedSum } from './overlap.ts'

export type Metered = CostRow<'provider' | 'day' | 'model' | 'price_status'>

export const FEES = '(fees)'
export const UNNAMED = '(model not named)'

/** Both sides of one day and model of a provider. Amounts are in picodollars. */
export interface Pair {
  day: string
  /** The model, `FEES` or `UNNAMED`. */
  item: string
  lines: CountedSum[]
  calls: Metered[]
  billed: bigint
  metered: bigint
}

/**
 * Sets one day's lines against its calls. Lines that name no model stand against the calls that no other line names.
 * Fees that name no model stand against the fees of all calls.
 */
export function pairUp(day: string, lines: CountedSum[], calls: Metered[], names: ReadonlyMap<string, string>): Pair[] {
  const billed = groupBy(
    lines.filter(({ amount, prompt, output }) => amount !== '0' || prompt + output > 0),
    ({ model, kind }) => (model ? (names.get(model) ?? model) : kind === 'fee' ? FEES : UNNAMED),
  )
  const metered = groupBy(calls, ({ model }) =>
    model && (billed.has(model) || !billed.has(UNNAMED)) ? model : UNNAMED,
  )
  const hasOwnFees = (item: string): boolean => billed.get(item)?.some(({ kind }) => kind === 'fee') === true
  const feesApart = (item: string): bigint =>
    billed.has(FEES) && !hasOwnFees(item) ? sumBy(metered.get(item) ?? [], feesOf) : 0n

  return [...new Set([...billed.keys(), ...metered.keys()])].map((item) => {
    const pair = { day, item, lines: billed.get(item) ?? [], calls: metered.get(item) ?? [] }
    return {
      ...pair,
      billed: sumBy(pair.lines, ({ amount }) => parseUsd(amount)),
      metered:
        item === FEES
          ? sumBy([...metered.keys()], feesApart)
          : sumBy(pair.calls, ({ cost_usd }) => parseUsd(cost_usd)) - feesApart(item),
    }
  })
}

/** Where we have no price, the other cost is the whole call as its span reported it. */
function feesOf({ price_status, other_cost_usd }: Metered): bigint {
  return price_status === 'priced' ? parseUsd(other_cost_usd) : 0n
}

export function gapOf({ billed, metered }: Pair): bigint {
  return billed - metered
}
