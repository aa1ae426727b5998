import { createRoute, z } from '@hono/zod-openapi'
import { currencyCode } from '../../config/sections/billing.ts'
import { type CostReport, costReport } from '../../queries/cost.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { dimensionsParam, flagParam, limitParam, periodParams, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { dataDaysShape, measures, usd } from '../shapes.ts'

const converted = measures.extend({
  cost: z.string().optional().describe('In the currency that was asked for, as an exact decimal.'),
})

const report = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  unfinished: z.boolean().describe('The period has not ended yet.'),
  by: z.array(z.string()),
  total: converted,
  rows: z.array(
    z
      .looseObject({ ...converted.shape, previous_cost_usd: usd.optional() })
      .describe('The measures, and a key for each dimension.'),
  ),
  other: converted.optional().describe('The rows beyond the limit, as one.'),
  currency: z.string().optional(),
  exchange_rates: z
    .array(z.object({ month: z.string(), rate: z.string() }))
    .optional()
    .describe('How much of the currency one US dollar buys, for each month that has cost.'),
  previous: z.object({ from: z.string(), to: z.string(), total: measures }).optional(),
  data_days: dataDaysShape,
}) as unknown as z.ZodType<CostReport>

export const costRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/cost',
      summary: 'Cost by any dimensions',
      ...access('tenant'),
      request: {
        query: z.strictObject({
          by: dimensionsParam('business_path'),
          where: whereParam,
          ...periodParams,
          limit: limitParam.optional().describe('Keep the dearest rows, and give the rest as other.'),
          compare: flagParam.describe('Add the period before.'),
          currency: currencyCode.optional().describe('Add the cost in this currency, each month at its own rate.'),
        }),
      },
      responses: answers('The total and its rows.', report),
    }),
    async (c) => {
      const request = c.req.valid('query')
      const period = await resolvePeriod(c.var.query, request)
      return c.json(await costReport(c.var.query, { ...request, period }), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/currency',
      summary: 'The currency of statements, and the others that cost can be shown in',
      ...access('tenant'),
      responses: answers('ISO 4217 codes.', z.object({ currency: z.string(), available: z.array(z.string()) })),
    }),
    (c) => {
      const { currency, exchange_rates } = c.var.query.settings.billing
      return c.json({ currency, available: [...new Set(['USD', currency, ...Object.keys(exchange_rates)])] }, 200)
    },
  )
