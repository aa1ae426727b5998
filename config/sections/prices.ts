import Big from 'big.js'
import { z } from 'zod'
import { date, decimal, percentage, text } from '../fields.ts'

type OptionalRate = z.ZodOptional<typeof decimal>

function perMillion(tokens: string): OptionalRate {
  return decimal.optional().describe(`US dollars per million ${tokens}.`)
}

function perThousand(things: string): OptionalRate {
  return decimal.optional().describe(`US dollars per thousand ${things}.`)
}

const rates = z
  .strictObject({
    input: perMillion('uncached input tokens'),
    output: perMillion('output tokens'),
    cache_read: perMillion('tokens read from the cache'),
    cache_write: perMillion('tokens written to the cache'),
    cache_write_1h: perMillion('tokens written to the 1-hour cache'),
    reasoning: perMillion('reasoning tokens'),
    input_audio: perMillion('audio input tokens'),
    input_image: perMillion('image input tokens'),
    cache_read_audio: perMillion('cached audio tokens'),
    cache_read_image: perMillion('cached image tokens'),
    output_audio: perMillion('audio output tokens'),
    output_image: perMillion('image output tokens'),
    web_search: perThousand('web searches'),
    file_search: perThousand('file searches'),
    request: perThousand('requests'),
  })
  .refine((given) => Object.keys(given).length > 0, 'expected at least one rate, such as input or output')

const from = date.optional().describe('The first day (UTC) on which it applies. Without it, it always has.')

const priceRule = z
  .strictObject({
    model: text.optional().describe('A model name, in which * stands for any text. Without it, every model.'),
    provider: text.optional().describe('Only calls billed by this provider.'),
    tier: text.optional().describe('Only calls served on this tier: standard, batch, flex, priority or another.'),
    context_above: z.int().positive().optional().describe('Only calls whose prompt has more tokens than this.'),
    from,
    rates: rates.optional().describe("Your own rates. Those you leave out stay the catalogue's."),
    discount: percentage
      .refine((percent) => new Big(percent).lte(100), 'expected a discount of at most 100%')
      .optional()
      .describe("A percentage off the catalogue's rates."),
  })
  .refine((rule) => (rule.rates === undefined) !== (rule.discount === undefined), 'give either rates or a discount')
  .refine((rule) => !rule.rates || rule.model || rule.provider, 'name the model or the provider that has these rates')

const alias = z.union([
  text.transform((model): { model: string; provider?: string } => ({ model })),
  z.strictObject({
    model: text.describe('The model that the name stands for.'),
    provider: text.optional().describe('Who bills for it, whatever the span says.'),
  }),
])

const toolPrice = z.strictObject({
  name: text.describe("The tool's name, in which * stands for any text."),
  per_call: decimal.describe('US dollars per call.'),
  from,
})

export const priceSettings = {
  prices: z.array(priceRule).default([]).describe('Negotiated rates, discounts and self-hosted models.'),
  aliases: z
    .record(text, alias)
    .default({})
    .describe('The model behind a name of your own, such as an Azure deployment or a Bedrock profile ARN.'),
  tools: z.array(toolPrice).default([]).describe('Prices of paid tools.'),
}
