import type { Answer, api } from '../../kit/api.ts'
import { filterText } from '../../kit/scope.ts'
import { hrefOf } from '../../kit/url-state.ts'

type Statement = Answer<typeof api.export.preview.$get>

export function runHref(id: string): string {
  return `/runs/${encodeURIComponent(id)}`
}

/** With one run, against its baseline. */
export function compareHref(a: string, b?: string): string {
  return hrefOf('/compare', { a, b })
}

/** The runs behind a line of usage. `tenant` is that of a tenant's own statement. */
export function lineRunsHref(
  { by, from, to, timezone }: Statement,
  line: Statement['lines'][number],
  tenant: string | undefined,
): string | undefined {
  // Runs have no cost centre. It follows from the tenant and the path, so with both it can be left out.
  const isExact = !by.includes('cost_centre') || (by.includes('tenant') && by.includes('business_path'))
  if (line.kind !== 'usage' || !isExact) return undefined
  const labels = by.filter((name) => name !== 'cost_centre' && name !== 'day')
  const values = {
    ...Object.fromEntries(labels.map((name) => [name, line[name]])),
    ...(tenant !== undefined && { tenant }),
  }
  const where = Object.entries(values).map(([dimension, value = null]) =>
    filterText({ dimension, negated: false, value }),
  )
  return hrefOf('/runs', { ...(line.day ? { period: line.day } : { from, to }), tz: timezone, where })
}
