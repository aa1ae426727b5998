import { z } from 'zod'
import { parseDimension } from '../dimensions.ts'
import { messageOf } from '../errors.ts'
import { decimal, oneOrMany, percentage, text } from '../fields.ts'

export const ALERT_RULES = [
  'steps_per_run',
  'cost_per_run',
  'context_use',
  'tool_failures',
  'bad_output',
  'daily_spend',
  'budget',
  'digest',
] as const

const MAX_ENTRIES = 200

/** `false` switches a rule off. */
function orOff<Out, In>(rule: z.ZodType<Out, In>): z.ZodType<Out | false> {
  const off = z.boolean().pipe(z.literal(false, 'expected its values, or false. Leave it out to keep the default'))
  return z.preprocess((typed) => (typed === 'off' ? false : typed), z.union([rule, off]))
}

/** Its message never repeats the value, which may be a secret. */
const httpUrl = text.refine(
  (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
  'expected a URL that starts with https:// or http://',
)

const dollars = decimal.refine((amount) => Number(amount) >= 1e-12 && Number(amount) < 1e15, 'expected more than 0')

/** A bare 0.85 could mean 85% as well. */
const percent = z
  .union([z.number(), z.string()], 'expected a percentage, written like 85%')
  .refine((typed) => !(Number(typed) > 0 && Number(typed) <= 1), 'add the % sign: 85% for most of it, 0.85% for little')
  .pipe(percentage)
  .refine((share) => Number(share) > 0, 'expected more than 0%')

const share = percent.refine((value) => Number(value) <= 100, 'expected at most 100%')

function factor(fallback: number): z.ZodDefault<z.ZodNumber> {
  return z
    .number()
    .gt(1, 'expected a number above 1')
    .default(fallback)
    .describe('How many times its norm is too much.')
}

const filter = text.superRefine((typed, context) => {
  const [, name] = /^(.+?)!?=/s.exec(typed) ?? []
  if (name === undefined) return context.addIssue('expected a filter, written like tenant=acme or tenant!=acme')
  try {
    parseDimension(name)
  } catch (error) {
    context.addIssue(messageOf(error))
  }
})

function rateRule(minRate: string): z.ZodType<{ factor: number; min_rate: string; min_count: number }, object> {
  return z.strictObject({
    factor: factor(3),
    min_rate: share.prefault(minRate).describe('A lower rate never alerts.'),
    min_count: z.int().min(1).default(5).describe('Fewer bad calls never alert.'),
  })
}

const dailySpend = z.strictObject({
  factor: factor(2),
  min_usd: decimal.prefault(10).describe('A day that is less than this above its norm never alerts.'),
  by: oneOrMany(z.enum(['business_path', 'business_type', 'agent', 'tenant', 'model', 'provider', 'service']))
    .default([])
    .describe('Beside the total, watch each value of these dimensions.'),
})

const webhook = z
  .strictObject({
    name: text
      .regex(/^[\p{L}\p{N} ._#-]{1,60}$/u, 'expected up to 60 letters, digits, spaces and . _ # -')
      .optional()
      .describe('What logs and lists call it. The default is its format and its place in the list.'),
    format: z.enum(['json', 'slack', 'alertmanager', 'alertmanager_webhook']).default('json').describe('What to send.'),
    url: httpUrl.optional().describe('Where to send it. The warehouse stores the settings, so prefer url_env.'),
    url_env: text
      .regex(/^[a-z_]\w*$/i, 'expected the name of an environment variable, such as SLACK_WEBHOOK_URL')
      .optional()
      .describe("The variable in the server's environment that holds the URL."),
    rules: oneOrMany(z.enum(ALERT_RULES))
      .default([...ALERT_RULES])
      .describe('The rules whose alerts it gets. The default is all.'),
  })
  .refine(({ url, url_env }) => (url === undefined) !== (url_env === undefined), 'give either url or url_env')

const webhooks = named(webhook).transform((all) =>
  all.map((hook, index) => ({ ...hook, name: hook.name ?? `${hook.format} (${index + 1})` })),
)

const filters = z.union([
  oneOrMany(filter),
  z
    .record(text, oneOrMany(z.string()))
    .transform((values) => Object.entries(values).flatMap(([name, some]) => some.map((one) => `${name}=${one}`)))
    .pipe(z.array(filter)),
])

const budget = z.strictObject({
  name: text.describe('What alerts and lists call it.'),
  amount_usd: dollars.describe('The dollars that may be spent in each period.'),
  period: z.enum(['month', 'week']).default('month').describe('Calendar months, or weeks from Monday.'),
  where: filters.default([]).describe('What counts, as in --where. The default is all cost.'),
  per_tenant: z.boolean().default(false).describe('Give each tenant this amount.'),
  thresholds: oneOrMany(percent).prefault([80, 100]).describe('The percentages of the amount at which to alert.'),
})

function named<Entry extends z.ZodType<{ name?: string | undefined }>>(entry: Entry): z.ZodArray<Entry> {
  return z
    .array(entry)
    .max(MAX_ENTRIES, `expected at most ${MAX_ENTRIES} entries`)
    .superRefine((entries, context) => {
      for (const [index, { name }] of entries.entries()) {
        if (name === undefined || entries.findIndex((other) => other.name === name) === index) continue
        context.addIssue({ code: 'custom', path: [index], message: 'an earlier entry has this name; give it its own' })
      }
    })
}

const costLimits = z
  .union([dollars.transform((limit): Record<string, string> => ({ '*': limit })), z.record(text, dollars)])
  .refine((limits) => Object.keys(limits).length <= MAX_ENTRIES, `expected at most ${MAX_ENTRIES} paths`)

export const alertSettings = {
  public_url: httpUrl
    .transform((url) => url.replace(/\/+$/, ''))
    .optional()
    .describe('Where people open the UI, for links in alerts. The default is the address that serve listens on.'),
  alerts: z
    .strictObject({
      steps_per_run: orOff(z.int().min(1)).default(25).describe('Alert on a run with more steps than this.'),
      cost_per_run: orOff(costLimits)
        .default(false)
        .describe('Dollars a run may cost: one amount, or one for each business path, with "*" for all other paths.'),
      context_use: orOff(share).prefault(85).describe('Alert on a prompt above this share of the context window.'),
      tool_failures: orOff(rateRule('10%')).prefault({}).describe("Alert on a jump in a tool's failure rate."),
      bad_output: orOff(rateRule('2%'))
        .prefault({})
        .describe("Alert on a rise in an agent's truncated or malformed output."),
      daily_spend: orOff(dailySpend).prefault({}).describe('Alert on a day that costs far more than its norm.'),
      digest: z.boolean().default(false).describe("Send the explanation of last week's cost on Monday at 09:00."),
      live_minutes: z
        .int()
        .min(5)
        .max(1440)
        .default(15)
        .describe('Spans that ended longer ago than this are history: listed, but never delivered.'),
      webhooks: webhooks.default([]).describe('Where alerts are delivered.'),
    })
    .prefault({})
    .describe('The rules and their delivery. Set a rule to false to switch it off.'),
  budgets: named(budget).default([]).describe('Weekly or monthly budgets.'),
}
