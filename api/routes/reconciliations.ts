import { createRoute, z } from '@hono/zod-openapi'
import { CAUSES, type Cause } from '../../billing/reconcile/causes.ts'
import { MAX_NAME_LENGTH } from '../../billing/reconcile/limits.ts'
import { listBills } from '../../billing/reconcile/list-bills.ts'
import { DATE_ORDERS } from '../../billing/reconcile/reading/dates.ts'
import { DECIMAL_MARKS } from '../../billing/reconcile/reading/numbers.ts'
import { reconcile } from '../../billing/reconcile/reconcile.ts'
import { removeBill } from '../../billing/reconcile/store.ts'
import { periodParams } from '../params.ts'
import { chunksOf } from '../request-body.ts'
import { access, answers, router } from '../router.ts'
import { count, usd } from '../shapes.ts'

const gap = z.object({
  billed_usd: usd,
  metered_usd: usd,
  gap_usd: usd.describe('Billed less metered.'),
  unpriced_calls: count.describe('Calls whose cost is unknown, and so is not in metered_usd.'),
})

const cause = z.object({
  kind: z.enum(Object.keys(CAUSES) as Cause['kind'][]),
  title: z.string(),
  evidence: z.string(),
})

const reconciliation = z.object({
  period: z.object({ from: z.string(), to: z.string() }).nullable().describe('null when no bill covers any of it.'),
  total: gap,
  providers: z.array(gap.extend({ provider: z.string() })),
  rows: z.array(
    gap.extend({
      provider: z.string(),
      day: z.string().describe('In UTC.'),
      model: z.string().describe('Or "(fees)", or "(model not named)" for the rest of the day.'),
      causes: z.array(cause).describe('The likeliest first.'),
    }),
  ),
  without_bill: z
    .array(z.object({ provider: z.string(), metered_usd: usd }))
    .describe('Providers with calls in the period but no bill. They are in no total.'),
})

const bill = z.object({
  id: z.string(),
  name: z.string(),
  format: z.string(),
  providers: z.array(z.string()),
  account: z.string().nullable(),
  first_day: z.string(),
  last_day: z.string(),
  total_usd: usd,
  counted_usd: usd.describe('The part of the total that no other bill has replaced.'),
  loaded_at: z.string(),
})

const name = z.string().trim().max(MAX_NAME_LENGTH)

export const reconciliationsRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/reconciliations',
      summary: 'Billed against metered cost, by provider, UTC day and model',
      ...access('viewer'),
      request: {
        query: z.strictObject({
          period: periodParams.period.describe('Such as 2026-09. The default is all the days that bills cover.'),
          from: periodParams.from,
          to: periodParams.to,
        }),
      },
      responses: answers('The gaps, and their likely causes.', reconciliation),
    }),
    async (c) => {
      const book = await c.var.ledger.pipeline.rulebook.current.priceBook()
      return c.json(await reconcile(c.var.query, book, c.req.valid('query')), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/reconciliations',
      summary: "Load a provider's bill from the request body: CSV, JSON or xlsx, with or without gzip",
      ...access('admin'),
      request: {
        query: z.strictObject({
          name: name.default('bill').describe('What to call it in the list of bills.'),
          provider: name.optional().describe('Who sent it, where the file does not say.'),
          account: name.optional().describe('A label. Bills of different accounts always add up.'),
          dates: z.enum(DATE_ORDERS).optional().describe('How to read 01/02/2026.'),
          decimal: z.enum(DECIMAL_MARKS).optional().describe('How to read 1.234 and 1,234.'),
        }),
      },
      responses: answers('The bill is stored.', z.object({ id: z.string(), already_loaded: z.boolean() })),
    }),
    async (c) => {
      const { warehouse, pipeline } = c.var.ledger
      const { loadBill } = await import('../../billing/reconcile/load-bill.ts')
      const book = await pipeline.rulebook.current.priceBook()
      const { id, isNew } = await loadBill(warehouse, book, chunksOf(c), c.req.valid('query'))
      return c.json({ id, already_loaded: !isNew }, 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/reconciliations/bills',
      summary: 'The stored bills, the latest first',
      ...access('viewer'),
      responses: answers('The bills.', z.object({ bills: z.array(bill) })),
    }),
    async (c) => c.json({ bills: await listBills(c.var.query.db) }, 200),
  )
  .openapi(
    createRoute({
      method: 'delete',
      path: '/reconciliations/bills/{id}',
      summary: 'Remove a bill; any that it replaced count again',
      ...access('admin'),
      request: { params: z.object({ id: z.string() }) },
      responses: answers('The bill is gone.', bill.pick({ id: true, name: true })),
    }),
    async (c) => {
      const removed = await removeBill(c.var.ledger.warehouse, c.req.valid('param').id)
      return c.json({ id: removed.id, name: removed.name }, 200)
    },
  )
