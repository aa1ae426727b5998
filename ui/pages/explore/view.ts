import { narrowed, useScope } from '../../kit/scope.ts'
import { hrefOf, useUrlState } from '../../kit/url-state.ts'
import { runHref } from '../runs/links.ts'

/** Once a dimension is narrowed to one value, the first of these that is still open is the most telling. */
const DRILL_ORDER = ['business_path', 'step', 'model', 'tenant', 'run']

export interface View {
  by: string
  /** The second level, or ''. */
  second: string
  /** Where a click on these values leads: the first is of `by`, and the second of `second`. */
  hrefOfValues(values: readonly (string | null)[]): string
}

/** Narrowed to some values, and grouped by whatever comes next. */
function drilled(where: readonly string[], values: [string, string | null][]): { by: string; where: string[] } {
  const filters = values.reduce((soFar, [dimension, value]) => narrowed(soFar, dimension, value), [...where])
  const isOpen = (dimension: string): boolean => filters.filter((text) => text.startsWith(`${dimension}=`)).length !== 1
  return { by: DRILL_ORDER.find(isOpen) ?? 'step', where: filters }
}

/** Links from another page to one value in Explore. */
export function useExploreHref(): (dimension: string, value: string | null) => string {
  const scope = useScope()
  return (dimension, value) => hrefOf('/explore', { ...scope, ...drilled(scope.where, [[dimension, value]]) })
}

export function useView(): View {
  const { params, hrefWith } = useUrlState()
  const { where } = useScope()
  const by = params.get('by') || 'business_path'
  const second = params.get('second') === by ? '' : (params.get('second') ?? '')
  return {
    by,
    second,
    hrefOfValues(values: readonly (string | null)[]): string {
      const pairs = values.map((value, level): [string, string | null] => [level === 0 ? by : second, value])
      const [dimension, value] = pairs.at(-1) ?? []
      if (dimension === 'run' && value) return runHref(value)
      const next = drilled(where, pairs)
      const cleared = { second: undefined, toggled: undefined, find: undefined }
      return hrefWith({ ...next, ...cleared, by: second && values.length === 1 ? second : next.by })
    },
  }
}
