import type { MiddlewareHandler } from 'hono'
import { LRUCache } from 'lru-cache'
import { UserError } from '../config/errors.ts'
import { log } from '../config/log.ts'
import type { ApiEnv } from './router.ts'

export type Transport = 'http' | 'grpc' | 'import'

interface Answered {
  transport: 'http' | 'grpc'
  /** An HTTP status, or the name of a gRPC one. */
  status: string
  request: string
  caller: string
  error: unknown
}

/** What this process has done, as plain numbers. /metrics reads them. */
export const activity = {
  accepted: { http: 0, grpc: 0, import: 0 } satisfies Record<Transport, number>,
  rejected: { http: 0, grpc: 0, import: 0 } satisfies Record<Transport, number>,
  requests: { http: new Map<string, number>(), grpc: new Map<string, number>() },
}

/** An outage fails every request alike, and must not fill the disk with saying so. */
const recentlyLogged = new LRUCache<string, true>({ max: 1000, ttl: 10_000 })

export function countSpans(transport: Transport, accepted: number, rejected: number): void {
  activity.accepted[transport] += accepted
  activity.rejected[transport] += rejected
}

export function recordRequest({ error, ...answered }: Answered): void {
  const { transport, status, request, caller } = answered
  activity.requests[transport].set(status, (activity.requests[transport].get(status) ?? 0) + 1)
  if (error === undefined) return
  const kind = `${status} ${request} ${caller}`
  if (recentlyLogged.has(kind)) return
  recentlyLogged.set(kind, true)
  // A refusal's words can quote the settings or the SQL that was sent, and the sender has them already.
  if (error instanceof UserError && error.fault !== 'unavailable') log.warn(answered, 'request refused')
  else log.error({ ...answered, err: error }, 'request failed')
}

/** Counts every request, and logs failures and who changed what. */
export const recordRequests: MiddlewareHandler<ApiEnv> = async (c, next) => {
  await next()
  const { error, res } = c
  const [request, caller] = [`${c.req.method} ${c.var.rule?.path ?? '(no route)'}`, c.var.caller.name]
  recordRequest({ transport: 'http', status: String(res.status), request, caller, error })
  if (c.var.rule?.level === 'admin' && c.req.method !== 'GET' && res.ok) {
    log.info({ request: `${c.req.method} ${c.req.path}`, caller }, 'admin request')
  }
}

export const countImports: MiddlewareHandler = async (c, next) => {
  await next()
  if (!c.res.ok) return
  const { spans, rejected } = (await c.res.clone().json()) as { spans: number; rejected: number }
  countSpans('import', spans, rejected)
}
