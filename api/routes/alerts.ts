import { createRoute, z } from '@hono/zod-openapi'
import { BUDGET_STATES, budgetProgress } from '../../alerts/budgets/progress.ts'
import { LISTED_DAYS, listAlerts, STATUSES } from '../../alerts/list.ts'
import { sendTestMessage } from '../../alerts/webhooks/test-message.ts'
import { ALERT_RULES } from '../../config/sections/alerts.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { isoTime } from '../../schema/calendar.ts'
import { limitParam, periodParams } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { count, usd } from '../shapes.ts'

const rule = z.enum(ALERT_RULES)
const text = z.string().nullable()
const webhook = z.object({
  name: z.string(),
  format: z.string(),
  failure: text.describe('Why the last attempt failed.'),
})

const alert = z.object({
  id: z.string(),
  rule,
  at: z.string().describe('When the run, the jump or the day began, or when a live budget or spend alert fired.'),
  tenant: text.describe('null unless the alert is about one tenant.'),
  run: text.describe('The run, or for a jump in a rate its latest example.'),
  subject: text.describe('The business path, tool, agent or budget.'),
  summary: z.string(),
  value: text.describe('What was measured: steps, dollars or a fraction.'),
  threshold: text.describe("The limit in the same unit; a budget's in percent."),
  url: z.string().describe('A path, unless public_url is set.'),
  status: z.enum(STATUSES).describe('history is never delivered; fired had no webhook to go to.'),
})

const alertList = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  counts: z.partialRecord(rule, count).describe('Of every rule, whichever is asked for.'),
  total: count.describe('How many match, those beyond the limit included.'),
  alerts: z.array(alert),
  webhooks: z.array(webhook),
})

const budget = z.object({
  name: z.string(),
  period: z.enum(['month', 'week']),
  from: z.string(),
  to: z.string(),
  amount_usd: usd,
  where: z.array(z.string()),
  per_tenant: z.boolean(),
  thresholds: z.array(z.string()).describe('In percent.'),
  lines: z
    .array(
      z.object({
        tenant: text,
        spent_usd: usd,
        used: z.number().describe('The fraction of the amount that is spent.'),
        forecast_usd: usd.nullable().describe('By the end of the period; null with too little history.'),
        threshold_reached: text,
        state: z.enum(BUDGET_STATES).describe('at_risk: the forecast is above the amount.'),
        unpriced_calls: count,
      }),
    )
    .describe('One line, or one for each tenant, dearest first.'),
  line_count: count.describe('Those beyond the limit included.'),
  over_count: count.describe('How many of them have spent the whole amount.'),
  problem: text.describe('Why the budget cannot be summed.'),
})

export const alertsRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/alerts',
      summary: 'Alerts that fired, and what the rules find in history',
      ...access('tenant'),
      request: {
        query: z.strictObject({
          ...periodParams,
          period: periodParams.period.describe(`As for cost, but the default is ${LISTED_DAYS}d.`),
          rule: rule.optional(),
          limit: limitParam.default(1_000),
        }),
      },
      responses: answers('The alerts, newest first.', alertList),
    }),
    async (c) => {
      const { rule, limit, ...asked } = c.req.valid('query')
      const period = asked.period ?? ((asked.from ?? asked.to) ? undefined : `${LISTED_DAYS}d`)
      const range = await resolvePeriod(c.var.query, { ...asked, period })
      const list = await listAlerts(c.var.query, c.var.ledger.warehouse, { range, rule, limit })
      return c.json({ from: isoTime(range.from), to: isoTime(range.to), timezone: range.timezone, ...list }, 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/budgets',
      summary: "Each budget's progress and forecast in its current period",
      ...access('tenant'),
      request: { query: z.strictObject({ limit: limitParam.default(100).describe('Tenants for each budget.') }) },
      responses: answers('The budgets.', z.object({ timezone: z.string(), budgets: z.array(budget) })),
    }),
    async (c) => {
      const budgets = await budgetProgress(c.var.query, c.req.valid('query').limit)
      return c.json({ timezone: c.var.query.settings.timezone, budgets }, 200)
    },
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/alerts/test',
      summary: 'Send a test message to each webhook',
      ...access('admin'),
      responses: answers('How each one answered.', z.object({ webhooks: z.array(webhook) })),
    }),
    async (c) => {
      const { alerts, public_url = new URL(c.req.url).origin } = c.var.query.settings
      return c.json({ webhooks: await sendTestMessage(alerts.webhooks, public_url) }, 200)
    },
  )
