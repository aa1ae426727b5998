import Big from 'big.js'
import { z } from 'zod'
import { date, decimal, oneOrMany, percentage, text } from '../fields.ts'

/** Statements multiply in whole numbers, so these bound the decimals of a markup and of an exchange rate. */
export const MARKUP_PLACES = 6
export const RATE_PLACES = 12

const CURRENCIES = new Set(Intl.supportedValuesOf('currency'))

export const currencyCode = text
  .toUpperCase()
  .refine((code) => CURRENCIES.has(code), 'expected an ISO 4217 currency code, such as USD, EUR, CNY or JPY')

const MONTH_EXPECTED = 'expected a month with the year first, written like 2026-09'

/** A calendar month, as YYYY-MM. */
export const calendarMonth = z
  .string(MONTH_EXPECTED)
  .trim()
  .regex(/^2\d{3}[-/.](0?[1-9]|1[0-2])$/, MONTH_EXPECTED)
  .transform((typed) => `${typed.slice(0, 4)}-${typed.slice(5).padStart(2, '0')}`)

function withPlaces(number: typeof decimal, places: number): typeof decimal {
  return number.refine((value) => new Big(value).round(places).eq(value), `expected at most ${places} decimals`)
}

const exchangeRate = withPlaces(decimal, RATE_PLACES).refine((rate) => rate !== '0', 'expected a rate above zero')

/** zod would only say that a key is invalid. */
const KEY_ERRORS: z.core.$ZodRecordParams = {
  error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined),
}

const tenant = oneOrMany(text)
  .optional()
  .describe('A tenant or a list of them, in which * stands for any text. Without it, all cost.')

const from = date.optional().describe('The first day on which it applies. Without it, it always has.')

const costCentre = z.strictObject({
  name: text.describe('The cost centre, as statements show it.'),
  account: text.optional().describe('The ledger account to book it to.'),
  tenant,
  business_path: text.optional().describe('Only this business path and those beneath it; * stands for any text.'),
  from,
})

const markup = z.strictObject({
  percent: withPlaces(percentage, MARKUP_PLACES).describe('What is added to our cost.'),
  tenant,
  from,
})

export const billingSettings = {
  billing: z
    .strictObject({
      issuer: text.default('spanledger').describe('Who issues the statements: your company or team.'),
      currency: currencyCode.default('USD').describe('The currency of statements.'),
      exchange_rates: z
        .record(currencyCode, z.record(calendarMonth, exchangeRate, KEY_ERRORS), KEY_ERRORS)
        .default({})
        .describe('For each currency and month, how much of it one US dollar buys.'),
      unattributed: z
        .enum(['separate', 'spread'])
        .default('separate')
        .describe('Cost without a tenant has lines of its own, or is spread over tenants in proportion to their cost.'),
      cost_centres: z.array(costCentre).default([]).describe('Which cost centre bears which cost.'),
      markups: z.array(markup).default([]).describe('What tenants are charged on top of cost.'),
    })
    .prefault({})
    .describe('How statements are drawn up.'),
}
