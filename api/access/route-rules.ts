import type { OpenAPIHono } from '@hono/zod-openapi'
import type { Context } from 'hono'
import { matchedRoutes } from 'hono/route'
import { pages } from '../pages.ts'
import type { ApiEnv } from '../router.ts'
import type { Access } from './caller.ts'

export interface RouteRule {
  /** The route's pattern. */
  path: string
  level: Access
  takesJson: boolean
}

const UNDECLARED = { level: 'admin', takesJson: true } as const

/** Gives the rule of the route that will answer a request, or `null` when none will. */
export function routeRules(app: OpenAPIHono<ApiEnv>): (c: Context) => RouteRule | null {
  let declared: Map<string, RouteRule> | undefined
  return (c) => {
    // The guard is mounted before the routes are.
    declared ??= declaredRules(app)
    const route = matchedRoutes(c).find(({ method }) => method !== 'ALL')
    return route ? (declared.get(`${route.method} ${route.path}`) ?? { ...UNDECLARED, path: route.path }) : null
  }
}

function declaredRules(app: OpenAPIHono<ApiEnv>): Map<string, RouteRule> {
  const rules = new Map<string, RouteRule>()
  for (const { method, path } of pages.routes)
    rules.set(`${method} ${path}`, { path, level: 'public', takesJson: false })
  for (const definition of app.openAPIRegistry.definitions) {
    if (definition.type !== 'route') continue
    const { method, path, request, 'x-access': level } = definition.route
    rules.set(`${method.toUpperCase()} ${path.replaceAll(/\/{(.+?)}/g, '/:$1')}`, {
      path,
      level: (level as Access | undefined) ?? UNDECLARED.level,
      takesJson: request?.body?.content['application/json'] !== undefined,
    })
  }
  return rules
}
