import { type Answer, type api, queryClient } from '../../kit/api.ts'

export type Bill = Answer<typeof api.reconciliations.bills.$get>['bills'][number]
export type Reconciliation = Answer<typeof api.reconciliations.$get>
export type GapRow = Reconciliation['rows'][number]

export function refreshBills(): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey }) => String(queryKey[0]).includes('/reconciliations'),
  })
}
