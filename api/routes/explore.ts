import { createRoute, z } from '@hono/zod-openapi'
import { UserError } from '../../config/errors.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { periodFacts } from '../../queries/period-facts.ts'
import { searchValues, tagKeys } from '../../queries/values.ts'
import { type Dimension, isTimeDimension, parseDimension } from '../../schema/dimensions.ts'
import { periodParams, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { label, usd } from '../shapes.ts'

function parseLabelDimension(text: string): Dimension {
  const dimension = parseDimension(text)
  if (isTimeDimension(dimension)) throw new UserError(`Give a label such as tenant or tag.<key>, not "${dimension}".`)
  return dimension
}

const labelParam = z.string().describe('Any dimension but a time.').transform(parseLabelDimension)
const ends = z.union([z.object({ period: z.string() }), z.object({ from: z.string(), to: z.string() })])

const period = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  unfinished: z.boolean(),
  first_day: z.string(),
  last_day: z.string(),
  earlier: ends.describe('The parameters that ask for the period before.'),
  later: ends.nullable().describe('Those for the period after, once it has begun.'),
})

const values = z.object({
  values: z.array(z.object({ value: label, cost_usd: usd })),
  more: z.boolean().describe('More values match than are listed.'),
})

export const exploreRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/period',
      summary: 'The dates that a period stands for',
      ...access('tenant'),
      request: { query: z.strictObject(periodParams) },
      responses: answers('The period and its neighbours.', period),
    }),
    async (c) => c.json(periodFacts(await resolvePeriod(c.var.query, c.req.valid('query')), c.var.query.now), 200),
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/values',
      summary: "Search a dimension's values",
      ...access('tenant'),
      request: {
        query: z.strictObject({
          dimension: labelParam,
          search: z.string().trim().max(1000).default('').describe('Text that the value contains, in any letter case.'),
          where: whereParam,
          ...periodParams,
        }),
      },
      responses: answers('The dearest values that match.', values),
    }),
    async (c) => {
      const request = c.req.valid('query')
      const period = await resolvePeriod(c.var.query, request)
      return c.json(await searchValues(c.var.query, { ...request, period }), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/tags',
      summary: 'The tags that cost can be grouped by',
      ...access('tenant'),
      request: { query: z.strictObject(periodParams) },
      responses: answers('Their keys.', z.object({ keys: z.array(z.string()) })),
    }),
    async (c) => {
      const period = await resolvePeriod(c.var.query, c.req.valid('query'))
      return c.json({ keys: await tagKeys(c.var.query, period) }, 200)
    },
  )
