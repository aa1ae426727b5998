import type { Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import type { Filter } from './filters.ts'
import type { Period } from './period.ts'
import { sumCost } from './sum-cost.ts'

/** The cost that has no business type, and the cost that has no tenant. */
export async function unattributedCost(
  context: QueryContext,
  { where, period }: { where: Filter[]; period: Period },
): Promise<Record<'business_type' | 'tenant', Usd>> {
  const without = async (dimension: 'business_type' | 'tenant'): Promise<Usd> => {
    const unlabelled = [...where, { dimension, values: [''] }]
    const [row] = await sumCost(context, { by: [], where: unlabelled, range: period, timezone: period.timezone })
    return row?.cost_usd ?? '0'
  }
  const [business_type, tenant] = await Promise.all([without('business_type'), without('tenant')])
  return { business_type, tenant }
}
