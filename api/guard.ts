import type { OpenAPIHono } from '@hono/zod-openapi'
import type { Context, MiddlewareHandler } from 'hono'
import { UserError } from '../config/errors.ts'
import type { Database } from '../schema/kysely.ts'
import { readTenantTables, scopeToTenant, type TenantTables } from '../schema/tenant-scope.ts'
import { ANONYMOUS, authorize, type Caller, LOCAL } from './access/caller.ts'
import { sessionToken } from './access/cookie.ts'
import { Keyring } from './access/keyring.ts'
import { refuseOtherHosts, refuseOtherOrigins } from './access/origin.ts'
import { routeRules } from './access/route-rules.ts'
import { tokenIn } from './access/tokens.ts'
import { jsonLimit } from './json-limit.ts'
import type { Ledger } from './ledger.ts'
import type { ApiEnv } from './router.ts'

/** Where requests come from. The process that opened the warehouse is its admin, unless it shows a key. */
export type Reach = 'process' | 'network'

/** The one place that decides who may call a route, and what rows the route then sees. */
export function guard(app: OpenAPIHono<ApiEnv>, ledger: Ledger, reach: Reach): MiddlewareHandler<ApiEnv> {
  const { warehouse, pipeline } = ledger
  const keyring = Keyring.of(warehouse)
  const ruleOf = routeRules(app)
  let tables: TenantTables | undefined

  async function identify(c: Context): Promise<Caller> {
    const token = tokenIn(c.req.header('authorization')) ?? sessionToken(c)
    if (reach === 'process' && token === undefined) return LOCAL
    const caller = await keyring.identify(token)
    if (reach === 'network' && !keyring.locked) refuseOtherHosts(c.req)
    return caller
  }

  async function databaseOf({ tenant }: Caller): Promise<Database> {
    if (tenant === null) return warehouse.db
    tables ??= await readTenantTables(warehouse)
    return scopeToTenant(warehouse.db, tables, tenant)
  }

  return async (c, next) => {
    c.set('ledger', ledger)
    c.set('caller', ANONYMOUS)
    const rule = ruleOf(c)
    c.set('rule', rule)
    refuseOtherOrigins(c.req, rule?.level === 'public')
    if (rule === null) return noSuchRoute(c)

    // Pages and health checks must answer while ClickHouse, and so the keys, cannot be reached.
    if (rule.level !== 'public' || c.req.path.startsWith('/api/')) {
      const caller = await identify(c)
      c.set('caller', caller)
      authorize(caller, rule.level)
      const { settings } = pipeline.rulebook.current
      c.set('query', { db: await databaseOf(caller), settings, tenant: caller.tenant, now: Date.now() })
    }
    return rule.takesJson ? jsonLimit(rule.level)(c, next) : next()
  }
}

export function noSuchRoute({ req }: Context): never {
  throw new UserError(
    `There is no ${req.method} ${req.path}. The routes are listed at /api/v1/openapi.json.`,
    'not_found',
  )
}
