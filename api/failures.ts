import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { type Fault, messageOf, UserError } from '../config/errors.ts'
import { redactError } from '../config/redact.ts'
import type { Caller } from './access/caller.ts'

interface Failure {
  status: ContentfulStatusCode
  message: string
  headers: Record<string, string>
}

const STATUSES: Record<Fault, ContentfulStatusCode> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unsupported: 415,
  busy: 503,
  unavailable: 503,
}

const TRY_AGAIN = 'The warehouse could not do this; try again.'

/** What is not the request's fault is a 503 and never a 500, which would make an exporter drop its spans. */
export function failureOf(error: unknown, caller: Caller): Failure {
  if (error instanceof HTTPException) return { status: error.status, message: error.message, headers: {} }
  const status = error instanceof UserError ? STATUSES[error.fault] : 503
  if (status === 503) return { status, message: outageMessage(error, caller), headers: { 'Retry-After': '1' } }
  return { status, message: messageOf(error), headers: status === 401 ? { 'WWW-Authenticate': 'Bearer' } : {} }
}

/** ClickHouse's words can quote anyone's rows, and our own words for an outage can quote ClickHouse. */
function outageMessage(error: unknown, { role, tenant }: Caller): string {
  if (role === null || tenant !== null) return TRY_AGAIN
  const cause = redactError(messageOf(error))
  if (error instanceof UserError) return cause
  return `${TRY_AGAIN} ${role === 'admin' ? cause.slice(0, 300) : "The server's log has the cause."}`
}
