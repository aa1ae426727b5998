import { createRoute, z } from '@hono/zod-openapi'
import { resolvePeriod } from '../../queries/period.ts'
import { qualityReport } from '../../queries/quality/quality.ts'
import { FINDING_KINDS, FIX_LANGUAGES, type QualityReport, SEVERITIES } from '../../queries/quality/types.ts'
import { access, answers, router } from '../router.ts'
import { count, dataDaysShape, label, usd } from '../shapes.ts'
import { allTimeQuery, catalogueShape, currentCatalogue } from './prices.ts'

const amount = z.object({ calls: count, cost_usd: usd })
const removed = z.object({ spans: count, cost_usd: usd })

const finding = z.object({
  kind: z.enum(FINDING_KINDS),
  severity: z
    .enum(SEVERITIES)
    .describe('error: totals lack some cost. warning: cost may be wrong or has no owner. info: totals are right.'),
  subject: z.string().describe('The model, label, library or setting that it is about.'),
  title: z.string(),
  detail: z.string(),
  calls: count,
  at_stake_usd: usd.nullable().describe('null where it is not known, as for unpriced calls.'),
  share: z.number().describe("Of the period's cost, or where that is not known, of its tokens or calls."),
  last_day: z.string().nullable().describe('The last day on which it was seen.'),
  services: z.array(z.object({ service: label, calls: count })).describe('Those that send most of it.'),
  fixes: z
    .array(z.object({ title: z.string(), language: z.enum(FIX_LANGUAGES), text: z.string() }))
    .describe('Alternatives to paste, the likeliest first.'),
})

const report: z.ZodType<QualityReport> = z.object({
  from: z.string(),
  to: z.string(),
  timezone: z.string(),
  total: amount.extend({ unpriced_calls: count }),
  unattributed: z.object({ tenant: amount, business_type: amount, agent: amount }),
  missing_parent: amount.describe('The calls beneath a span that has not arrived.'),
  double_counting_removed: z
    .object({ wrapper: removed, duplicate: removed })
    .describe('The spans that were not billed, and what they would have added.'),
  catalogue: catalogueShape,
  findings: z.array(finding).describe('By severity, then by share.'),
  omitted_findings: count.describe('Lesser findings beyond the first 50 of their kind.'),
  data_days: dataDaysShape,
})

export const qualityRoutes = router().openapi(
  createRoute({
    method: 'get',
    path: '/quality',
    summary: 'What is unpriced, unattributed or missing, and the fix',
    ...access('viewer'),
    request: { query: allTimeQuery },
    responses: answers('The findings.', report),
  }),
  async (c) => {
    const request = c.req.valid('query')
    const period = await resolvePeriod(c.var.query, request)
    return c.json(await qualityReport(c.var.query, await currentCatalogue(c), { ...request, period }), 200)
  },
)
