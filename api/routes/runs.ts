import { createRoute, z } from '@hono/zod-openapi'
import { decimal } from '../../config/fields.ts'
import { parseUsd } from '../../pricing/money.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { type Comparison, compareRuns } from '../../queries/runs/compare.ts'
import { type RunCosts, runCosts } from '../../queries/runs/costs.ts'
import { type RunDetail, runDetail } from '../../queries/runs/detail.ts'
import { listRuns, type RunList } from '../../queries/runs/list.ts'
import { periodParams, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import * as shapes from '../run-shapes.ts'

const whole = z.coerce.number<string>().int().min(0)

export const runsRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/runs',
      summary: 'The runs or sessions that start in a period',
      ...access('tenant'),
      request: {
        query: z.strictObject({
          where: whereParam,
          ...periodParams,
          group: z.enum(['run', 'session']).default('run'),
          sort: z.enum(['cost', 'steps', 'duration', 'errors', 'start']).default('cost'),
          order: z.enum(['asc', 'desc']).default('desc'),
          min_cost: z
            .string()
            .pipe(decimal as z.ZodType<string, string>)
            .optional()
            .describe('In US dollars.'),
          min_steps: whole.optional(),
          min_seconds: z.coerce.number<string>().min(0).max(1e9).optional(),
          min_errors: whole.optional(),
          ...shapes.pageParams(50),
        }),
      },
      responses: answers('A page of them, and the total of all.', shapes.runList as unknown as z.ZodType<RunList>),
    }),
    async (c) => {
      const request = c.req.valid('query')
      const least = {
        cost: parseUsd(request.min_cost ?? 0),
        steps: request.min_steps,
        duration_ms: Math.round((request.min_seconds ?? 0) * 1000),
        errors: request.min_errors,
      }
      const period = await resolvePeriod(c.var.query, request)
      return c.json(await listRuns(c.var.query, { ...request, least, period }), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/run-costs',
      summary: 'Cost per run (mean, median and p95) by business path or by route',
      ...access('tenant'),
      request: {
        query: z.strictObject({
          by: z.enum(['business_path', 'route']).default('business_path'),
          where: whereParam,
          ...periodParams,
          limit: shapes.pageParams(1000).limit,
        }),
      },
      responses: answers('Dearest in total first.', shapes.runCosts as unknown as z.ZodType<RunCosts>),
    }),
    async (c) => {
      const request = c.req.valid('query')
      const period = await resolvePeriod(c.var.query, request)
      return c.json(await runCosts(c.var.query, { ...request, period }), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/runs/{id}',
      summary: 'One run, trace or session, span by span',
      ...access('tenant'),
      request: { params: z.object({ id: shapes.runId }) },
      responses: answers('Its totals and its tree.', shapes.runDetail as unknown as z.ZodType<RunDetail>),
    }),
    async (c) => c.json(await runDetail(c.var.query, c.req.valid('param').id), 200),
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/compare',
      summary: 'Two runs side by side, or one against its baseline',
      ...access('tenant'),
      request: { query: z.strictObject({ a: shapes.runId, b: shapes.runId.optional() }) },
      responses: answers('By agent, step and tool.', shapes.comparison as unknown as z.ZodType<Comparison>),
    }),
    async (c) => {
      const { a, b } = c.req.valid('query')
      return c.json(await compareRuns(c.var.query, a, b), 200)
    },
  )
