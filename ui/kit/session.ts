import { type UseQueryResult, useQuery } from '@tanstack/react-query'
import { parseResponse } from 'hono/client'
import { type Answer, api, SESSION_KEY } from './api.ts'

export interface Access {
  /** May change things: close a period, upload a bill. */
  isAdmin: boolean
  /** False for a viewer who is bound to one tenant. */
  seesAllTenants: boolean
}

export function useSession(): UseQueryResult<Answer<typeof api.session.$get>> {
  return useQuery({ queryKey: SESSION_KEY, queryFn: () => parseResponse(api.session.$get()), refetchOnMount: false })
}

/** No page is drawn until the session is known. */
export function useAccess(): Access {
  const { data } = useSession()
  return { isAdmin: data?.role === 'admin', seesAllTenants: data?.tenant === null }
}
