import { createRoute, z } from '@hono/zod-openapi'
import type { Context } from 'hono'
import { type Catalogue, parseCatalogue } from '../../pricing/catalogue.ts'
import { parseInstant, resolvePeriod } from '../../queries/period.ts'
import {
  type CatalogueFacts,
  catalogueFacts,
  lookUpPrice,
  type PriceList,
  type PriceLookup,
  pricesInUse,
} from '../../queries/prices.ts'
import { periodParams, whereParam } from '../params.ts'
import { withBody } from '../request-body.ts'
import { type ApiEnv, access, answers, router } from '../router.ts'
import { count, usd } from '../shapes.ts'

export const catalogueShape = z
  .object({
    source: z.string().describe('bundled, or the file or URL that it came from.'),
    published_on: z.string(),
    age_days: count,
    models: count,
  })
  .openapi('Catalogue')

/** For questions about everything that was ever loaded, unless a period is given. */
export const allTimeQuery = z
  .strictObject({
    ...periodParams,
    period: periodParams.period.describe('As for cost, but the default is all.'),
    where: whereParam,
  })
  .transform((request) => ((request.from ?? request.to) === undefined ? { period: 'all', ...request } : request))

const rates = z.record(z.string(), usd)

const rateCard = z
  .object({
    id: z.string().describe('The price_id of the steps that were priced with it.'),
    source: z.enum(['catalogue', 'settings']),
    tier: z.string(),
    context_above: count.describe('It applies to prompts with more tokens than this.'),
    valid_from: z.string().nullable(),
    rates: rates.describe('Per million tokens, or per thousand searches, requests or tool calls.'),
    list_rates: rates.describe('Before your own rates and discounts.'),
  })
  .openapi('RateCard')

const priceList = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  catalogue: catalogueShape,
  unpriced_calls: count,
  rows: z
    .array(
      z.object({
        kind: z.enum(['model', 'tool']),
        name: z.string().nullable(),
        provider: z.string().nullable(),
        status: z.enum(['priced', 'reported', 'unknown_model', 'no_usage']).describe('The last two are unpriced.'),
        price: rateCard.nullable(),
        calls: count,
        cost_usd: usd,
      }),
    )
    .describe('One for each model and rate card: the unpriced first, then the dearest.'),
}) as z.ZodType<PriceList>

const lookup = z.object({
  catalogue: catalogueShape,
  model: z.string(),
  provider: z.string().nullable(),
  tier: z.string(),
  at: z.string(),
  prices: z.array(rateCard).describe('One for each context tier, the base first. Empty when there is no price.'),
  reasons: z.array(z.string()),
}) as z.ZodType<PriceLookup>

const replaced = answers(
  'The catalogue is in force; history follows in the background.',
  z.object({ catalogue: catalogueShape, previous: catalogueShape }),
)

export function currentCatalogue(c: Context<ApiEnv>): Promise<Catalogue> {
  return c.var.ledger.pipeline.rulebook.current.catalogue()
}

async function replaceCatalogue(
  c: Context<ApiEnv>,
  catalogue: Catalogue | null,
): Promise<{ catalogue: CatalogueFacts; previous: CatalogueFacts }> {
  const { rulebook, worker } = c.var.ledger.pipeline
  const previous = catalogueFacts(await currentCatalogue(c), c.var.query.now)
  await rulebook.storeCatalogue(catalogue)
  worker?.wake(true)
  return { catalogue: catalogueFacts(await currentCatalogue(c), c.var.query.now), previous }
}

const shortText = z.string().trim().max(2000)

export const pricesRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/prices',
      summary: 'The models and paid tools in use, with their rates',
      ...access('viewer'),
      request: { query: allTimeQuery },
      responses: answers('The rates in use.', priceList),
    }),
    async (c) => {
      const request = c.req.valid('query')
      const period = await resolvePeriod(c.var.query, request)
      return c.json(await pricesInUse(c.var.query, await currentCatalogue(c), { ...request, period }), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/prices/lookup',
      summary: 'The rates that a model gets, and why',
      ...access('viewer'),
      request: {
        query: z.strictObject({
          model: shortText.min(1).describe('The name as a span would send it.'),
          provider: shortText.optional(),
          tier: shortText.optional().describe('standard (the default), batch, flex, priority or another.'),
          at: z.string().optional().describe('The time of the call. The default is now.'),
        }),
      },
      responses: answers('The rates and the reasons.', lookup),
    }),
    async (c) => {
      const { at, ...spelling } = c.req.valid('query')
      const context = c.var.query
      const time = at === undefined ? context.now : parseInstant(at, context.settings.timezone)
      return c.json(lookUpPrice(context, await currentCatalogue(c), { ...spelling, at: time }), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'put',
      path: '/prices/catalogue',
      summary: 'Replace the price catalogue with the data.json of genai-prices in the request body',
      ...access('admin'),
      request: {
        query: z.strictObject({ source: shortText.min(1).default('an upload').describe('Where it came from.') }),
      },
      responses: replaced,
    }),
    async (c) => {
      const catalogue = await withBody(c, async (body) => parseCatalogue(body.toString(), c.req.valid('query').source))
      return c.json(await replaceCatalogue(c, catalogue), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'delete',
      path: '/prices/catalogue',
      summary: 'Go back to the price catalogue that comes with spanledger',
      ...access('admin'),
      responses: replaced,
    }),
    async (c) => c.json(await replaceCatalogue(c, null), 200),
  )
