import { useUrlState } from './url-state.ts'

export type PeriodQuery = Record<'period' | 'from' | 'to' | 'tz', string | undefined>
export type Scope = PeriodQuery & { where: string[] }

/** The period in the URL, as the API's query parameters. Without one, the API answers for last week. */
export function usePeriod(fallback?: string): PeriodQuery {
  const { params } = useUrlState()
  const [period, from, to, tz] = ['period', 'from', 'to', 'tz'].map((name) => params.get(name) || undefined)
  return { period: from || to ? undefined : (period ?? fallback), from, to, tz }
}

/** The period and the filters in the URL: spread it into a query, or into `hrefOf` to carry it to another page. */
export function useScope(fallbackPeriod?: string): Scope {
  return { ...usePeriod(fallbackPeriod), where: useUrlState().params.getAll('where') }
}

export interface Filter {
  dimension: string
  negated: boolean
  /** `null` is the unattributed. */
  value: string | null
}

export function filterText({ dimension, negated, value }: Filter): string {
  return `${dimension}${negated ? '!' : ''}=${value ?? ''}`
}

export function readFilter(text: string): Filter {
  const [, dimension = text, not, value] = /^(.+?)(!?)=(.*)$/s.exec(text) ?? []
  return { dimension, negated: not === '!', value: value || null }
}

/** The filters, with those on one dimension replaced by these values. */
export function narrowed(where: readonly string[], dimension: string, ...values: (string | null)[]): string[] {
  return [
    ...where.filter((text) => readFilter(text).dimension !== dimension),
    ...values.map((value) => filterText({ dimension, negated: false, value })),
  ]
}
