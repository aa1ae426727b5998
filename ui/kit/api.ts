import {
  keepPreviousData,
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from '@tanstack/react-query'
import { hc, type InferResponseType } from 'hono/client'
import type { Api } from '../../api/app.ts'

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, so the browser being offline says nothing about it.
    queries: { staleTime: 30_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
})

export const SESSION_KEY = ['session']

async function send(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error('The server cannot be reached. Is spanledger serve still running?')
  })
  if (response.ok) return response
  // The key has been revoked, or the server has begun to ask for one.
  if (response.status === 401) void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false })
  const failure = (await response.json().catch(() => null)) as { error?: string } | null
  throw new Error(failure?.error ?? `The server answered ${response.status}.`)
}

/** The typed API. Any answer but a success is thrown, in the API's own words. */
export const api = hc<Api>(`${location.origin}/api/v1`, { fetch: send })

/** What a route answers: `Answer<typeof api.cost.$get>`. */
export type Answer<Method> = InferResponseType<Method, 200>

interface Route {
  $get: (request: never, options?: { init: RequestInit }) => Promise<{ json(): Promise<unknown> }>
  $url: (request: never) => URL
}

/** Asks a GET route: `useAnswer(api.cost, { query })`. The last answer stays on screen while the next one loads. */
export function useAnswer<Asked extends Route>(
  route: Asked,
  request: Parameters<Asked['$get']>[0],
  options: Pick<UseQueryOptions<Answer<Asked['$get']>>, 'enabled' | 'refetchInterval'> = {},
): UseQueryResult<Answer<Asked['$get']>> {
  return useQuery({
    queryKey: [route.$url(request as never).href],
    queryFn: async ({ signal }) =>
      (await (await route.$get(request as never, { init: { signal } })).json()) as Answer<Asked['$get']>,
    placeholderData: keepPreviousData,
    // Comparing an answer of 10,000 rows with the last one costs more than drawing it again.
    structuralSharing: false,
    ...options,
  })
}
