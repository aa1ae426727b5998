import type { MiddlewareHandler } from 'hono'
import type { Ledger } from './ledger.ts'
import type { ApiEnv } from './router.ts'

/** Gives each request what it may see. */
export function guard(ledger: Ledger): MiddlewareHandler<ApiEnv> {
  return async (c, next) => {
    const { settings } = ledger.pipeline.rulebook.current
    c.set('ledger', ledger)
    c.set('query', { db: ledger.warehouse.db, settings, tenant: null, now: Date.now() })
    await next()
  }
}
