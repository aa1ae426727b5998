import { formatUsd, parseUsd } from '../pricing/money.ts'
import type { Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import type { Filter } from './filters.ts'
import type { Period } from './period.ts'
import { sumCost } from './sum-cost.ts'

export const STAGES = ['business_type', 'agent', 'model'] as const
const NODES_A_STAGE = 7

export interface FlowNode {
  dimension: (typeof STAGES)[number]
  value: string | null
  /** It stands for all the cheaper values of its dimension. */
  other: boolean
  cost_usd: Usd
}

export interface Flow {
  nodes: FlowNode[]
  /** Between places in `nodes`. */
  links: { source: number; target: number; cost_usd: Usd }[]
}

/** Cost from business types through agents to models. Each stage adds up to the total. */
export async function costFlow(
  context: QueryContext,
  { where, period }: { where: Filter[]; period: Period },
): Promise<Flow> {
  const sums = await sumCost(context, { by: STAGES, where, range: period, timezone: period.timezone })
  const rows = sums.map((row) => ({ ...row, cost: parseUsd(row.cost_usd) })).filter(({ cost }) => cost > 0n)
  type Row = (typeof rows)[number]
  const totals = <Key>(keyOf: (row: Row) => Key): [Key, bigint][] => {
    const costs = new Map<Key, bigint>()
    for (const row of rows) costs.set(keyOf(row), (costs.get(keyOf(row)) ?? 0n) + row.cost)
    return [...costs].sort(([, a], [, b]) => Number(b - a))
  }

  const nodes: FlowNode[] = []
  const placers = STAGES.map((dimension) => {
    const ranked = totals((row) => row[dimension])
    const rest = ranked.length > NODES_A_STAGE ? ranked.splice(NODES_A_STAGE - 1) : []
    const places = new Map(ranked.map(([value], rank) => [value, nodes.length + rank]))
    nodes.push(...ranked.map(([value, cost]) => ({ dimension, value, other: false, cost_usd: formatUsd(cost) })))
    const otherPlace = nodes.length
    const otherCost = rest.reduce((sum, [, cost]) => sum + cost, 0n)
    if (otherCost > 0n) nodes.push({ dimension, value: null, other: true, cost_usd: formatUsd(otherCost) })
    return (row: Row): number => places.get(row[dimension]) ?? otherPlace
  })
  const links = placers.slice(1).flatMap((targetOf, stage) =>
    totals((row) => JSON.stringify([placers[stage]?.(row), targetOf(row)])).map(([ends, cost]) => {
      const [source, target] = JSON.parse(ends) as [number, number]
      return { source, target, cost_usd: formatUsd(cost) }
    }),
  )
  return { nodes, links }
}
