import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { type Fault, messageOf, UserError } from '../config/errors.ts'
import { log } from '../config/log.ts'

export interface Failure {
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

const RETRY = { 'Retry-After': '1' }

/** What is not the request's fault is a 503 and never a 500, which would make an exporter drop its spans. */
export function failureOf(error: unknown): Failure {
  if (error instanceof HTTPException) return { status: error.status, message: error.message, headers: {} }
  if (error instanceof UserError) {
    return {
      status: STATUSES[error.fault],
      message: error.message,
      headers: error.fault === 'unavailable' ? RETRY : {},
    }
  }
  log.error({ err: error }, 'request failed')
  return {
    status: 503,
    message: `The warehouse could not do this; try again. ${messageOf(error).slice(0, 300)}`,
    headers: RETRY,
  }
}
