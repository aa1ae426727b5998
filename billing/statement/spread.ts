import { allocate, sumOf } from '../../pricing/money.ts'
import { addToTenant, isNothing, noSums, type Sums } from './sums.ts'

type ByTenant = ReadonlyMap<string, Sums>

/**
 * How each tenant's share of a month's unattributed usage changes when `change` is added to what was `stated`.
 * Shares follow from the sums alone, so a month's statements together always give the shares of its present usage.
 */
export function changeInShares(stated: ByTenant, change: ByTenant): [tenant: string, share: Sums][] {
  const now = new Map<string, Sums>()
  for (const [tenant, sums] of [...stated, ...change]) addToTenant(now, tenant, sums)
  const shares = sharesOf(now)
  for (const [tenant, share] of sharesOf(stated)) addToTenant(shares, tenant, share, -1)
  return [...shares].filter(([, share]) => !isNothing(share))
}

/** In proportion to each tenant's own cost. While no tenant has any, it stays unattributed. */
function sharesOf(usage: ByTenant): Map<string, Sums> {
  const pool = usage.get('') ?? noSums()
  const costOf = (tenant: string): bigint => sumOf(usage.get(tenant)?.costs ?? [])
  const paying = [...usage.keys()].filter((tenant) => tenant !== '' && costOf(tenant) > 0n).sort()
  const bearers = paying.length > 0 ? paying : ['']
  const weights = bearers.map(costOf)
  const counts = pool.counts.map((count) => allocate(BigInt(count), weights))
  const costs = pool.costs.map((cost) => allocate(cost, weights))
  return new Map(
    bearers.map((tenant, index) => [
      tenant,
      { counts: counts.map((shares) => Number(shares[index])), costs: costs.map((shares) => shares[index] as bigint) },
    ]),
  )
}
