import { createRoute, z } from '@hono/zod-openapi'
import { UserError } from '../../config/errors.ts'
import { explain } from '../../queries/explain/explain.ts'
import { DRIVERS, type Explanation } from '../../queries/explain/types.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { dimensionsParam, flagParam, limitParam, periodParams, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { count, dataDaysShape, label, usd } from '../shapes.ts'

const change = { before_usd: usd, after_usd: usd, change_usd: usd }
const drivers = z.array(z.object({ driver: z.enum(DRIVERS), change_usd: usd }))
const counts = z.object({ before: count, after: count })
const optionalText = z.string().nullable()

const movers = z.array(
  z
    .looseObject({
      value: label,
      ...change,
      since: optionalText.describe('The day on which the move began, when the daily cost shows a clear step.'),
      since_hour: count.nullable().describe('With hours=true: the hour of that day, 0 to 23, when it is clear.'),
      until: optionalText.describe('The last day of a move that is over.'),
      ongoing: z.boolean().nullable().describe("Whether it still held on the period's last whole day."),
      new_agent_version: optionalText.describe('An agent version that first appeared when it began.'),
      new_prompt_version: optionalText.describe('A prompt version that first appeared when it began.'),
      drivers: drivers.optional().describe('Of a business path: its own drivers.'),
      cause: z.string().optional().describe('Of a business path: its main drivers in words.'),
    })
    .describe("The value is also under the dimension's own name.")
    .openapi('Mover'),
)

const explanation = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  unfinished: z.boolean().describe('The period has not ended, so previous is cut to the same elapsed part.'),
  previous: z.object({ from: z.string(), to: z.string() }),
  by: z.string(),
  ...change,
  summary: z.array(z.string()).describe('The explanation in a few sentences.'),
  drivers: drivers.describe('Every driver, in order. They add up to change_usd.'),
  movers: movers.describe('The values of by whose cost changed, by the size of the change.'),
  rest_change_usd: usd.describe('The change beyond the limit on movers.'),
  rankings: z.object({ business_path: movers, agent: movers, tenant: movers, step: movers }),
  runs: counts,
  unpriced_calls: counts,
  data_days: dataDaysShape,
}) as unknown as z.ZodType<Explanation>

export const explainRoutes = router().openapi(
  createRoute({
    method: 'get',
    path: '/explain',
    summary: 'Why a period differs from the one before',
    ...access('tenant'),
    request: {
      query: z.strictObject({
        by: dimensionsParam('business_path').describe('The dimension to rank movers by (default: business_path).'),
        where: whereParam,
        ...periodParams,
        hours: flagParam.describe('Also find the hour at which each move began. This reads steps, and takes longer.'),
        limit: limitParam.optional().describe('The most movers to list. The default is 1,000.'),
      }),
    },
    responses: answers('The change, its drivers and what moved.', explanation),
  }),
  async (c) => {
    const request = c.req.valid('query')
    const [by, second] = request.by
    if (second) throw new UserError(`Explain by one dimension at a time, and narrow it with a filter on ${by}.`)
    const period = await resolvePeriod(c.var.query, request)
    return c.json(await explain(c.var.query, { ...request, by, period }), 200)
  },
)
