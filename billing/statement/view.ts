import { type Dimension, isTimeDimension, parseDimension } from '../../config/dimensions.ts'
import { UserError } from '../../config/errors.ts'
import { type Filter, parseFilters } from '../../queries/filters.ts'

export type Grouping = Dimension | 'cost_centre'

export const DEFAULT_GROUPING: readonly Grouping[] = ['tenant', 'cost_centre', 'business_path', 'model']

export type LineFilter = Omit<Filter, 'dimension'> & { dimension: Grouping }

/** How a statement is to be shown. */
export interface View {
  /** The tenant comes first. Lines are always apart by month. */
  by: Grouping[]
  where: LineFilter[]
  /** The one tenant that it is for, who must see neither the others nor our cost. */
  audience: string | null
  /** `listed` finds the prices that were used, and `split` also keeps a line for each. */
  prices: 'unused' | 'listed' | 'split'
  /** Only this many of the first lines will be read. */
  limit?: number | undefined
}

const MAX_GROUPINGS = 12
const MAX_FILTERS = 200
const COST_CENTRE = /^\s*cost[ _-]?cent(?:re|er)\s*/i

/** Each text may name several, with commas between. */
export function parseGroupings(texts: readonly string[]): Grouping[] {
  const names = texts.flatMap((text) => text.split(',')).filter((name) => name.trim() !== '')
  if (names.length > MAX_GROUPINGS) throw new UserError(`Group by at most ${MAX_GROUPINGS} dimensions.`)
  return names.map(parseGrouping)
}

function parseGrouping(typed: string): Grouping {
  if (typed.replace(COST_CENTRE, '') === '') return 'cost_centre'
  const dimension = parseDimension(typed)
  if (dimension === 'hour') throw new UserError('A statement goes down to days. For hours, use report.')
  return dimension
}

/** `parseFilters`, with cost centres. */
export function parseLineFilters(texts: readonly string[]): LineFilter[] {
  if (texts.length > MAX_FILTERS) throw new UserError(`Give at most ${MAX_FILTERS} filters.`)
  const isOnCentre = (text: string): boolean => COST_CENTRE.test(text) && /^!?=/.test(text.replace(COST_CENTRE, ''))
  const onLabels = parseFilters(texts.filter((text) => !isOnCentre(text))) as LineFilter[]
  const timed = onLabels.find(({ dimension }) => isTimeDimension(dimension))
  if (timed) throw new UserError(`A statement cannot be filtered by ${timed.dimension}. Give it a period instead.`)
  const onCentres = parseFilters(texts.filter(isOnCentre).map((text) => text.replace(COST_CENTRE, 'tenant')))
  return [...onLabels, ...onCentres.map((filter) => ({ ...filter, dimension: 'cost_centre' as const }))]
}

export function passes({ values, negated = false }: LineFilter, label: string): boolean {
  return values.includes(label) !== negated
}

/** `bound` is the only tenant that the asker may see. */
export function viewOf(
  by: readonly Grouping[],
  filters: readonly LineFilter[],
  bound: string | null,
  prices: View['prices'],
): View {
  const where = [...filters, ...(bound === null ? [] : [{ dimension: 'tenant' as const, values: [bound] }])]
  const single = where.find(
    ({ dimension, negated, values }) => dimension === 'tenant' && !negated && values.length === 1,
  )
  const byTenant = single !== undefined || by.includes('tenant')
  const rest = new Set(by.filter((column) => column !== 'tenant' && column !== 'month'))
  return {
    by: byTenant ? ['tenant', ...rest] : [...rest],
    where,
    audience: bound ?? (single?.values[0] || null),
    prices,
  }
}
