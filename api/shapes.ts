import { z } from '@hono/zod-openapi'

export const usd = z.string().describe('US dollars, as an exact decimal.')
export const count = z.number().int()
export const label = z.string().nullable().describe('null when unattributed.')

export const sumsShape = {
  calls: count,
  unpriced_calls: count.describe('Calls whose cost is unknown. They are in calls and tokens, but not in any cost.'),
  input_tokens: count.describe('Uncached input only.'),
  cache_read_tokens: count,
  cache_write_tokens: count,
  output_tokens: count.describe('Reasoning included.'),
  input_cost_usd: usd,
  cache_read_cost_usd: usd,
  cache_write_cost_usd: usd,
  output_cost_usd: usd,
  other_cost_usd: usd.describe('Fees, paid tools, and costs that a span reported where we have no price.'),
  cost_usd: usd.describe('The sum of the five costs.'),
  cache_savings_usd: usd.describe('What the cached tokens would have cost as plain input, less what they did cost.'),
}

export const measures = z
  .object({ runs: count.describe('Distinct runs, so it need not add up across rows.'), ...sumsShape })
  .openapi('Measures')

export const dataDaysShape = z
  .object({ first: z.string(), last: z.string() })
  .nullable()
  .optional()
  .describe('In an empty answer: the days that do hold data.')
