import { createRoute, z } from '@hono/zod-openapi'
import { access, json, router } from '../router.ts'

export const healthRoutes = router().openapi(
  createRoute({
    method: 'get',
    path: '/healthz',
    summary: 'The process is alive',
    ...access('public'),
    responses: { 200: json('It is.', z.object({ status: z.literal('ok'), instance: z.string() })) },
  }),
  (c) => c.json({ status: 'ok' as const, instance: c.var.ledger.instance }, 200),
)
