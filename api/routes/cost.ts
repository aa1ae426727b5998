import { createRoute, z } from '@hono/zod-openapi'
import { type CostReport, costReport } from '../../queries/cost.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { dimensionsParam, flagParam, limitParam, periodParams, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { measures, usd } from '../shapes.ts'

const report = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  unfinished: z.boolean().describe('The period has not ended yet.'),
  by: z.array(z.string()),
  total: measures,
  rows: z.array(
    z
      .looseObject({ ...measures.shape, previous_cost_usd: usd.optional() })
      .describe('The measures, and a key for each dimension.'),
  ),
  other: measures.optional().describe('The rows beyond the limit, as one.'),
  previous: z.object({ from: z.string(), to: z.string(), total: measures }).optional(),
  data_days: z
    .object({ first: z.string(), last: z.string() })
    .nullable()
    .optional()
    .describe('In an empty answer: the days that do hold data.'),
}) as unknown as z.ZodType<CostReport>

export const costRoutes = router().openapi(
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
