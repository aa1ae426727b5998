import { createRoute, z } from '@hono/zod-openapi'
import type { Ledger } from '../ledger.ts'
import { promptly } from '../promptly.ts'
import { access, json, router } from '../router.ts'

/** In our own words, because anyone may ask. */
async function whyNotReady({ warehouse, pipeline }: Ledger): Promise<string | null> {
  if (pipeline.whyNotReady() !== null) return 'Spans are refused: the disk is nearly full, or a restore is unfinished.'
  // As a command, which does not queue behind slow reports.
  return promptly(warehouse.engine.command('SELECT 1')).then(
    () => null,
    () => 'ClickHouse cannot be reached.',
  )
}

export const healthRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/healthz',
      summary: 'The process is alive',
      ...access('public'),
      responses: { 200: json('It is.', z.object({ status: z.literal('ok'), instance: z.string() })) },
    }),
    (c) => c.json({ status: 'ok' as const, instance: c.var.ledger.instance }, 200),
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/readyz',
      summary: 'Spans can be stored',
      ...access('public'),
      responses: {
        200: json('They can.', z.object({ status: z.literal('ok') })),
        503: json('ClickHouse is unreachable, or spans are refused.', z.object({ error: z.string() })),
      },
    }),
    async (c) => {
      const error = await whyNotReady(c.var.ledger)
      return error === null ? c.json({ status: 'ok' as const }, 200) : c.json({ error }, 503)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/metrics',
      summary: 'Metrics for Prometheus',
      ...access('viewer'),
      responses: { 200: { description: "Prometheus's text format." } },
    }),
    async (c) => (await import('../metrics.ts')).renderMetrics(c.var.ledger),
  )
