import type { MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { UserError } from '../config/errors.ts'
import { displayCount } from '../text/words.ts'
import type { Access } from './access/caller.ts'

/** A JSON body is held whole. Anyone may send a key, and only admins have large ones: settings and bills. */
const KIBIBYTES: Record<Access, number> = { public: 4, ingest: 1024, tenant: 1024, viewer: 1024, admin: 32 * 1024 }

export function jsonLimit(level: Access): MiddlewareHandler {
  return bodyLimit({
    maxSize: KIBIBYTES[level] * 1024,
    onError(): never {
      throw new UserError(
        `The request is over this route's limit of ${displayCount(KIBIBYTES[level])} KiB.`,
        'too_large',
      )
    },
  })
}
