import type { OpenAPIHono } from '@hono/zod-openapi'
import { VERSION } from '../config/package.ts'
import { countImports, recordRequests } from './activity.ts'
import { failureOf } from './failures.ts'
import { guard, noSuchRoute, type Reach } from './guard.ts'
import type { Ledger } from './ledger.ts'
import { pages } from './pages.ts'
import { type ApiEnv, access, router } from './router.ts'
import { alertsRoutes } from './routes/alerts.ts'
import { backupsRoutes } from './routes/backups.ts'
import { billingRoutes } from './routes/billing.ts'
import { costRoutes } from './routes/cost.ts'
import { explainRoutes } from './routes/explain.ts'
import { exploreRoutes } from './routes/explore.ts'
import { healthRoutes } from './routes/health.ts'
import { keysRoutes } from './routes/keys.ts'
import { OTLP_PATHS, otlpFailure, otlpRoutes } from './routes/otlp.ts'
import { pricesRoutes } from './routes/prices.ts'
import { qualityRoutes } from './routes/quality.ts'
import { reconciliationsRoutes } from './routes/reconciliations.ts'
import { runsRoutes } from './routes/runs.ts'
import { sessionRoutes } from './routes/session.ts'
import { settingsRoutes } from './routes/settings.ts'
import { sqlRoutes } from './routes/sql.ts'
import { warehouseRoutes } from './routes/warehouse.ts'
import { wasteRoutes } from './routes/waste.ts'
import { securityHeaders } from './security-headers.ts'

const api = router()
  .route('/', costRoutes)
  .route('/', explainRoutes)
  .route('/', exploreRoutes)
  .route('/', qualityRoutes)
  .route('/', pricesRoutes)
  .route('/', runsRoutes)
  .route('/', wasteRoutes)
  .route('/', alertsRoutes)
  .route('/', billingRoutes)
  .route('/', reconciliationsRoutes)
  .route('/', warehouseRoutes)
  .route('/', settingsRoutes)
  .route('/', sqlRoutes)
  .route('/', keysRoutes)
  .route('/', sessionRoutes)
  .route('/', backupsRoutes)

/** Everything under /api/v1. The CLI and the UI take their types from it. */
export type Api = typeof api

export function createApp(ledger: Ledger, reach: Reach = 'process'): OpenAPIHono<ApiEnv> {
  const app = router()
  if (reach === 'network') app.use(recordRequests)
  app.use((c, next) => (OTLP_PATHS.includes(c.req.path) ? next() : securityHeaders(c, next)))
  app.use(guard(app, ledger, reach))
  app.use('/api/v1/import', countImports)
  app.route('/', otlpRoutes).route('/', healthRoutes).route('/api/v1', api)
  describe(app)
  app.route('/', pages)
  app.notFound(noSuchRoute)
  app.onError((error, c) => {
    if (OTLP_PATHS.includes(c.req.path)) return otlpFailure(error, c)
    const { status, message, headers } = failureOf(error, c.var.caller)
    return c.json({ error: message }, status, headers)
  })
  return app
}

function describe(app: OpenAPIHono<ApiEnv>): void {
  const path = '/api/v1/openapi.json'
  const registry = app.openAPIRegistry
  registry.registerComponent('securitySchemes', 'key', { type: 'http', scheme: 'bearer' })
  registry.registerPath({
    method: 'get',
    path,
    summary: 'This document',
    ...access('public'),
    responses: { 200: { description: 'OpenAPI 3.1. Each route says in x-access who may call it.' } },
  })
  app.doc31(path, { openapi: '3.1.0', info: { title: 'spanledger', version: VERSION }, security: [{ key: [] }] })
}
