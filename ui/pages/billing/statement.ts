import { type Answer, api } from '../../kit/api.ts'
import { saveResponse } from '../../kit/download.ts'
import { type PeriodQuery, usePeriod } from '../../kit/scope.ts'
import { useUrlState } from '../../kit/url-state.ts'

type FormatName = NonNullable<Parameters<typeof api.export.$get>[0]['query']['format']>

export type Preview = Answer<typeof api.export.preview.$get>
export type Line = Preview['lines'][number]
export type Month = Answer<typeof api.periods.$get>['periods'][number]
export type StatementQuery = PeriodQuery & Record<'by' | 'tenant', string | undefined>

export const DEFAULT_PERIOD = 'last-month'

/** The statement that the URL names. */
export function useStatementQuery(): StatementQuery {
  const { params } = useUrlState()
  return { ...usePeriod(DEFAULT_PERIOD), by: params.get('by') ?? undefined, tenant: params.get('tenant') ?? undefined }
}

export async function saveStatement(query: StatementQuery, format: FormatName): Promise<void> {
  await saveResponse(await api.export.$get({ query: { ...query, format } }))
}
