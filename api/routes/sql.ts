import { createRoute, z } from '@hono/zod-openapi'
import { runSql } from '../../queries/sql.ts'
import { access, answers, json, router } from '../router.ts'

const asked = z.strictObject({
  query: z.string().trim().min(1, 'give one SELECT').max(100_000),
  timeout: z.number().positive().max(240).default(30).describe('Seconds.'),
})

const result = z.object({
  columns: z.array(z.object({ name: z.string(), type: z.string() })).describe('In the order of the SELECT.'),
  rows: z.array(z.record(z.string(), z.unknown())).describe('Decimals, and integers beyond 2^53, are strings.'),
})

export const sqlRoutes = router().openapi(
  createRoute({
    method: 'post',
    path: '/sql',
    summary: "Run one SELECT on the warehouse's views and tables",
    ...access('admin'),
    request: { body: { ...json('The statement.', asked), required: true } },
    responses: answers('The whole result.', result),
  }),
  async (c) => {
    const { query, timeout } = c.req.valid('json')
    return c.json(await runSql(c.var.ledger.warehouse, query, timeout), 200)
  },
)
