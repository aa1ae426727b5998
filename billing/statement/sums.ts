import { COST_PARTS, COUNT_MEASURES } from '../../schema/measures.ts'
import type { UsageCounts } from '../../schema/tables.ts'
import type { Usage } from './usage.ts'

/** Counts in the order of `COUNT_MEASURES`, and our cost in picodollars in the order of `COST_PARTS`. */
export interface Sums {
  counts: number[]
  costs: bigint[]
}

/** A line before rounding. */
export interface ExactLine extends Sums {
  part: number
  /** It is a tenant's share of the unattributed cost. */
  shared: boolean
  /** One for each column of the grouping; '' when missing. */
  labels: string[]
  ledgerAccount: string
  /** What is added to each cost, in US dollars to `CHARGE_PLACES` decimals. */
  markups: bigint[]
  /** Only when lines are split by price: the one factor of the line, and its counts with rates of their own. */
  priced?: { factor: bigint; shares: UsageCounts }
}

export function noSums(): Sums {
  return { counts: COUNT_MEASURES.map(() => 0), costs: COST_PARTS.map(() => 0n) }
}

export function sumsOf({ counts, costs }: Pick<Usage, 'counts' | 'costs'>): Sums {
  return { counts, costs: costs.split(',').map((cost) => (cost === '0' ? 0n : BigInt(cost))) }
}

export function addAmounts(into: bigint[], amounts: readonly bigint[], times = 1n): void {
  if (times === 0n) return
  for (let index = 0; index < into.length; index++) {
    const amount = amounts[index] as bigint
    if (amount !== 0n) into[index] = (into[index] as bigint) + (times === 1n ? amount : amount * times)
  }
}

export function addSums(into: Sums, { counts, costs }: Sums, sign: 1 | -1 = 1): void {
  for (let index = 0; index < counts.length; index++) {
    into.counts[index] = (into.counts[index] as number) + sign * (counts[index] as number)
  }
  addAmounts(into.costs, costs, sign === 1 ? 1n : -1n)
}

/** Adds to a tenant's sums, which may be its first. */
export function addToTenant(tenants: Map<string, Sums>, tenant: string, sums: Sums, sign: 1 | -1 = 1): void {
  const own = tenants.get(tenant) ?? noSums()
  addSums(own, sums, sign)
  tenants.set(tenant, own)
}

export function isNothing({ counts, costs }: Sums): boolean {
  return counts.every((count) => count === 0) && costs.every((cost) => cost === 0n)
}
