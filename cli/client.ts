import { hc } from 'hono/client'
import type { Api } from '../api/app.ts'
import { messageOf, UserError } from '../config/errors.ts'

export type Client = ReturnType<typeof hc<Api>>
type Dispatcher = NonNullable<RequestInit['dispatcher']>
type Fetch = (request: Request) => Response | Promise<Response>

/** fetch gives up after five minutes, and a large month takes longer to close or to draw up. */
const LONGEST_JOB_MS = 6 * 3_600_000

let dispatcher: Dispatcher | undefined

/** The typed API, over HTTP or in process. A failure is thrown as a `UserError` with the API's own words. */
export function createClient(baseUrl: string, key: string | undefined, send: Fetch = sendOverHttp): Client {
  return hc<Api>(`${baseUrl.replace(/\/+$/, '')}/api/v1`, {
    headers: key ? { Authorization: `Bearer ${key}` } : {},
    async fetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
      // Where a redirect may be followed, fetch keeps a copy of a streamed body in memory.
      const response = await send(new Request(url, { ...init, duplex: 'half', redirect: 'error' }))
      if (response.ok) return response
      const failure = (await response.json().catch(() => null)) as { error?: string } | null
      throw new UserError(failure?.error ?? `${baseUrl} answered ${response.status}. Is it a spanledger server?`)
    },
  })
}

async function sendOverHttp(request: Request): Promise<Response> {
  const { Agent } = await import('undici')
  // Node's types are those of another version of undici.
  dispatcher ??= new Agent({ headersTimeout: LONGEST_JOB_MS }) as unknown as Dispatcher
  try {
    return await fetch(request, { dispatcher })
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error)
    throw new UserError(`Cannot reach ${new URL(request.url).origin}: ${cause}. Is spanledger serve running there?`)
  }
}
