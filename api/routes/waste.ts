import { createRoute, z } from '@hono/zod-openapi'
import { resolvePeriod } from '../../queries/period.ts'
import { endsOf } from '../../queries/period-facts.ts'
import { requireId, weeksOf } from '../../queries/runs/find.ts'
import { WASTE_KINDS } from '../../queries/waste/detectors/index.ts'
import { type WasteReport, wasteReport } from '../../queries/waste/report.ts'
import { periodParams, repeatable, whereParam } from '../params.ts'
import { access, answers, router } from '../router.ts'
import { pageParams, periodShape, runId } from '../run-shapes.ts'
import { count, label, usd } from '../shapes.ts'

const kind = z.enum(WASTE_KINDS)
const member = { business_path: label, agent: label }
const weekly = usd.describe("The waste of seven days at the period's rate.")

const finding = z
  .object({
    kind,
    run: z.string(),
    ...member,
    tenant: label,
    start_time: z.string(),
    wasted_usd: usd.describe('An estimate. No dollar is in two findings.'),
    knock_on_usd: usd.describe("The part of it that the agent's supervisor paid."),
    run_cost_usd: usd,
    unpriced: z.boolean().describe("The agent's model has no price, so neither has the waste."),
    evidence: z.string(),
    fix: z.string(),
    link: z.string().describe("The path of the run's page."),
  })
  .openapi('WasteFinding')

const report = z.object({
  ...periodShape,
  total: z
    .object({ findings: count, runs: count, wasted_usd: usd, weekly_usd: weekly, cost_usd: usd, unpriced_calls: count })
    .describe('Over all findings, shown or not. cost_usd is the whole spend that matches the filters.'),
  causes: z.array(
    z.object({ kind, ...member, findings: count, wasted_usd: usd, weekly_usd: weekly, example: finding }),
  ),
  findings: z.array(finding),
  baselines: z.array(
    z.object({
      ...member,
      source: z.enum(['history', 'period', 'pinned']),
      runs: count,
      first_day: z.string(),
      last_day: z.string(),
      cycles: count,
      prompt_tokens: count,
      cost_usd: usd,
    }),
  ),
  unjudged: z.array(z.object({ ...member, runs: count, cost_usd: usd })).describe('Agents with too little history.'),
  notes: z.array(z.string()),
}) as unknown as z.ZodType<WasteReport>

export const wasteRoutes = router().openapi(
  createRoute({
    method: 'get',
    path: '/waste',
    summary: 'Runs that cost more than their baseline, in dollars',
    ...access('tenant'),
    request: {
      query: z.strictObject({
        where: whereParam,
        ...periodParams,
        kind: repeatable
          .describe(`Any of ${WASTE_KINDS.join(', ')}.`)
          .transform((texts = []) =>
            [texts].flat().flatMap((text) =>
              text
                .toLowerCase()
                .replaceAll('-', '_')
                .split(/\s*,\s*/),
            ),
          )
          .pipe(z.array(kind)),
        run: runId.optional().describe('Only this run, trace or session. The period is then its week by default.'),
        ...pageParams(1000),
      }),
    },
    responses: answers('Causes and findings, dearest first.', report),
  }),
  async (c) => {
    const { query } = c.var
    const request = c.req.valid('query')
    const run = request.run === undefined ? undefined : await requireId(query.db, request.run)
    const timezone = request.tz ?? query.settings.timezone
    const hasPeriod = (request.period ?? request.from ?? request.to) !== undefined
    const own = run === undefined || hasPeriod ? {} : endsOf(weeksOf(run, timezone), timezone)
    const period = await resolvePeriod(query, { ...request, ...own })
    return c.json(await wasteReport(query, { ...request, kinds: request.kind, run, period }), 200)
  },
)
