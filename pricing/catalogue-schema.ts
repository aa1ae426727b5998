import { z } from 'zod'

// The shape of genai-prices' data.json. Keys that are not used here are dropped.

export type Match =
  | { or: Match[] }
  | { and: Match[] }
  | { equals: string }
  | { starts_with: string }
  | { ends_with: string }
  | { contains: string }
  | { regex: string }

const pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source))
  } catch {
    return false
  }
}, 'expected a regular expression')

const match: z.ZodType<Match> = z.lazy(() =>
  z.union(
    [
      z.object({ equals: z.string() }),
      z.object({ or: z.array(match) }),
      z.object({ and: z.array(match) }),
      z.object({ starts_with: z.string() }),
      z.object({ ends_with: z.string() }),
      z.object({ contains: z.string() }),
      z.object({ regex: pattern }),
    ],
    'expected a match rule: or, and, equals, starts_with, ends_with, contains or regex',
  ),
)

const amount = z.number().nonnegative()
const tiered = z.object({ base: amount, tiers: z.array(z.object({ start: z.int().nonnegative(), price: amount })) })
const prices = z.record(z.string(), z.union([amount, tiered], 'expected a price of zero or more').nullish())

const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-][01]\d:[0-5]\d)$/)
const constraint = z.union([
  z.object({ start_date: z.iso.date() }),
  z.object({ start_time: timeOfDay, end_time: timeOfDay }),
])
const conditional = z.object({ constraint: constraint.nullish(), prices })

const entry = z.object({
  id: z.string().min(1),
  match,
  context_window: z.int().nonnegative().nullish(),
  price_comments: z.string().nullish(),
  prices: z.union([z.array(conditional).min(1), prices], 'expected prices of zero or more, or a dated list of them'),
  price_variants: z.array(conditional.extend({ when: z.record(z.string(), z.string()) })).nullish(),
})

const provider = z.object({
  id: z.string().min(1),
  api_pattern: pattern,
  provider_match: match.nullish(),
  model_match: match.nullish(),
  fallback_model_providers: z.array(z.string()).nullish(),
  models: z.array(entry),
})

/** Parsing with it leaves an entry's rates alone, in one key order. */
export const entryRatesSchema = entry.pick({ id: true, prices: true, price_variants: true })

export const providersSchema = z
  .array(provider, 'expected a list of providers')
  .refine((providers) => providers.some(({ models }) => models.length > 0), 'it lists no models')

export type Provider = z.output<typeof provider>
export type Entry = z.output<typeof entry>
export type EntryPrices = z.output<typeof prices>
export type ConditionalPrices = z.output<typeof conditional>
