import { Readable } from 'node:stream'
import { createRoute, z } from '@hono/zod-openapi'
import { stringify } from 'csv-stringify'
import { type Dimension, isTimeDimension, parseDimension, TIME_DIMENSIONS } from '../../config/dimensions.ts'
import { UserError } from '../../config/errors.ts'
import { branchRuns } from '../../queries/branch-runs.ts'
import { costBreakdown, MEASURE_NAMES, streamBreakdown } from '../../queries/breakdown.ts'
import type { QueryContext } from '../../queries/context.ts'
import { costFlow, STAGES } from '../../queries/flow.ts'
import { forecastMonth } from '../../queries/forecast.ts'
import { type Period, type PeriodRequest, resolvePeriod } from '../../queries/period.ts'
import { periodFacts } from '../../queries/period-facts.ts'
import { costTrend } from '../../queries/trend.ts'
import { unattributedCost } from '../../queries/unattributed.ts'
import { searchValues, tagKeys } from '../../queries/values.ts'
import { CSV_OPTIONS } from '../../text/csv.ts'
import { dimensionsParam, periodParams, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { count, label, measures, usd } from '../shapes.ts'

function asLabel(dimension: Dimension): Dimension {
  if (isTimeDimension(dimension)) throw new UserError(`Give a label such as tenant or tag.<key>, not "${dimension}".`)
  return dimension
}

const labelParam = z.string().describe('Any dimension but a time.').transform(parseDimension).transform(asLabel)
const labelsParam = dimensionsParam('business_path')
  .refine((by) => by.length > 0, 'Give at least one dimension.')
  .transform((by) => by.map(asLabel))
const scope = { where: whereParam, ...periodParams }
const unit = z.enum(TIME_DIMENSIONS)
const ends = z.union([z.object({ period: z.string() }), z.object({ from: z.string(), to: z.string() })])

const period = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  unfinished: z.boolean(),
  first_day: z.string(),
  last_day: z.string(),
  month: z.string().describe('The latest month that it has reached.'),
  units: z.array(unit).describe('Those that its trend can have.'),
  earlier: ends.describe('The parameters that ask for the period before.'),
  later: ends.nullable().describe('Those for the period after, once it has begun.'),
  weeks: ends.describe('Those for twelve or more whole weeks that lead up to it.'),
})

const values = z.object({
  values: z.array(z.object({ value: label, cost_usd: usd })),
  more: z.boolean().describe('More values match than are listed.'),
})

const trend = z.object({
  by: z.string(),
  unit,
  timezone: z.string(),
  values: z.array(label).describe('The dearest over the whole period.'),
  buckets: z.array(
    z.object({
      from: z.string(),
      to: z.string(),
      ends: ends.describe('The parameters that ask for it alone.'),
      unfinished: z.boolean(),
      costs_usd: z.array(usd).describe('In the order of values.'),
      other_usd: usd,
      total_usd: usd,
    }),
  ),
})

const breakdown = z.object({
  by: z.array(z.string()),
  total: measures,
  rows: z.array(
    z.object({
      values: z.array(label).describe('In the order of by.'),
      ...measures.shape,
      previous_cost_usd: usd,
      sparkline: z.array(z.number()).describe('The shape of its cost over the period. Not exact.'),
    }),
  ),
  more: z.boolean().describe('There are cheaper rows beyond the limit.'),
})

const flow = z.object({
  nodes: z.array(z.object({ dimension: z.enum(STAGES), value: label, other: z.boolean(), cost_usd: usd })),
  links: z.array(z.object({ source: count, target: count, cost_usd: usd })),
})

const forecast = z.object({
  month: z.string(),
  spent_usd: usd,
  forecast_usd: usd.nullable().describe('null until there is a whole day to go by.'),
  basis_days: count.describe('How many whole days it goes by.'),
})

const GET = { method: 'get', ...access('tenant') } as const

/** Answers a question about the request's period. */
async function ask<Request extends PeriodRequest, Answer>(
  context: QueryContext,
  request: Request,
  question: (context: QueryContext, request: Omit<Request, 'period'> & { period: Period }) => Answer,
): Promise<Awaited<Answer>> {
  return await question(context, { ...request, period: await resolvePeriod(context, request) })
}

export const exploreRoutes = router()
  .openapi(
    createRoute({
      ...GET,
      path: '/period',
      summary: 'The dates that a period stands for',
      request: { query: z.strictObject(periodParams) },
      responses: answers('The period and its neighbours.', period),
    }),
    async (c) => c.json(periodFacts(await resolvePeriod(c.var.query, c.req.valid('query')), c.var.query.now), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/values',
      summary: "Search a dimension's values",
      request: {
        query: z.strictObject({
          dimension: labelParam,
          search: z.string().trim().max(1000).default('').describe('Text that the value contains, in any letter case.'),
          ...scope,
        }),
      },
      responses: answers('The dearest values that match.', values),
    }),
    async (c) => c.json(await ask(c.var.query, c.req.valid('query'), searchValues), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/tags',
      summary: 'The tags that cost can be grouped by',
      request: { query: z.strictObject(periodParams) },
      responses: answers('Their keys.', z.object({ keys: z.array(z.string()) })),
    }),
    async (c) => c.json({ keys: await ask(c.var.query, c.req.valid('query'), tagKeys) }, 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/trend',
      summary: 'Cost over time, for the dearest values and all others',
      request: {
        query: z.strictObject({
          by: labelParam.prefault('business_path'),
          unit: unit.optional().describe('The default suits the length of the period.'),
          top: z.coerce.number<string>().int().min(1).max(50).default(8),
          ...scope,
        }),
      },
      responses: answers('Every bucket of the period, empty ones included.', trend),
    }),
    async (c) => c.json(await ask(c.var.query, c.req.valid('query'), costTrend), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/breakdown',
      summary: 'Cost by labels, with the change and a sparkline for each row',
      request: {
        query: z.strictObject({
          by: labelsParam,
          limit: z.coerce.number<string>().int().min(1).max(50_000).default(12_000),
          ...scope,
        }),
      },
      responses: answers('The total and the dearest rows.', breakdown),
    }),
    async (c) => c.json(await ask(c.var.query, c.req.valid('query'), costBreakdown), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/breakdown/csv',
      summary: 'Cost by labels as CSV, however many rows there are',
      request: { query: z.strictObject({ by: labelsParam, ...scope }) },
      responses: { 200: { description: 'Dearest first.', content: { 'text/csv': { schema: z.string() } } } },
    }),
    async (c) => {
      const request = c.req.valid('query')
      const columns = [...request.by, ...MEASURE_NAMES]
      const rows = await ask(c.var.query, request, streamBreakdown)
      const csv = rows.compose(stringify({ ...CSV_OPTIONS, bom: true, header: true, columns }))
      return c.body(Readable.toWeb(csv) as ReadableStream, 200, {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': 'attachment; filename="cost.csv"',
      })
    },
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/branches',
      summary: 'Distinct runs under each business path that has longer ones beneath it',
      request: { query: z.strictObject(scope) },
      responses: answers('Empty once spans have expired.', z.array(z.object({ branch: z.string(), runs: count }))),
    }),
    async (c) => c.json(await ask(c.var.query, c.req.valid('query'), branchRuns), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/flow',
      summary: 'Cost from business types through agents to models',
      request: { query: z.strictObject(scope) },
      responses: answers('The dearest values of each stage, and the links between them.', flow),
    }),
    async (c) => c.json(await ask(c.var.query, c.req.valid('query'), costFlow), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/unattributed',
      summary: 'The cost that lacks a business type, or a tenant',
      request: { query: z.strictObject(scope) },
      responses: answers('By the missing label.', z.object({ business_type: usd, tenant: usd })),
    }),
    async (c) => c.json(await ask(c.var.query, c.req.valid('query'), unattributedCost), 200),
  )
  .openapi(
    createRoute({
      ...GET,
      path: '/forecast',
      summary: 'What this month will cost at the pace of the last seven days',
      request: { query: z.strictObject({ where: whereParam }) },
      responses: answers('The forecast.', forecast),
    }),
    async (c) => c.json(await forecastMonth(c.var.query, c.req.valid('query').where), 200),
  )
