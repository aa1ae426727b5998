import type { Dimension } from '../config/dimensions.ts'
import type { CostReport } from './cost.ts'
import type { Filter } from './filters.ts'

/** Past this many rows, naming them in a query costs more than reading the others too. */
const MAX_NAMED_ROWS = 200

export function rowKey(row: Partial<Record<Dimension, string | null>>, by: readonly Dimension[]): string {
  return JSON.stringify(by.map((dimension) => row[dimension]))
}

/** Filters that spare a further question about a report's rows most of those beyond its limit. */
export function naming({ by, rows, other }: CostReport): Filter[] {
  if (other === undefined || rows.length > MAX_NAMED_ROWS) return []
  return by.map((dimension) => ({ dimension, values: [...new Set(rows.map((row) => row[dimension] ?? ''))] }))
}
