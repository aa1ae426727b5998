import type { MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { UserError } from '../config/errors.ts'
import { MIB } from '../ingest/formats/limits.ts'
import type { Access } from './access/caller.ts'

/** A JSON body is held whole. Only admins have large ones to send: settings and providers' bills. */
export function jsonLimit(level: Access): MiddlewareHandler {
  const mebibytes = level === 'admin' ? 32 : 1
  return bodyLimit({
    maxSize: mebibytes * MIB,
    onError(): never {
      throw new UserError(`The request is over this route's limit of ${mebibytes} MiB.`, 'too_large')
    },
  })
}
