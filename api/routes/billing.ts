import { setTimeout as sleep } from 'node:timers/promises'
import { createRoute, z } from '@hono/zod-openapi'
import type { Context } from 'hono'
import { closeMonth, reopenMonth, type Signature } from '../../billing/close/close.ts'
import { listPeriods, recordOf } from '../../billing/close/periods.ts'
import { download } from '../../billing/export.ts'
import type { Format } from '../../billing/formats/format.ts'
import { FORMATS, type FormatName } from '../../billing/formats/index.ts'
import { type Preview, previewOf } from '../../billing/formats/json.ts'
import { findStatement } from '../../billing/statement/find.ts'
import type { Statement } from '../../billing/statement/statement.ts'
import { parseGroupings, parseLineFilters, viewOf } from '../../billing/statement/view.ts'
import { UserError } from '../../config/errors.ts'
import { calendarMonth, currencyCode } from '../../config/sections/billing.ts'
import type { Pipeline } from '../../ingest/pipeline.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { plural } from '../../text/words.ts'
import { signedName } from '../access/caller.ts'
import { limitParam, periodParams, repeatable } from '../params.ts'
import { type ApiEnv, access, answers, json, router } from '../router.ts'

const SETTLING_PATIENCE_MS = 2_000

const statementQuery = z.strictObject({
  ...periodParams,
  period: periodParams.period.describe('last-month (the default), 2026-09, or any period that /cost takes.'),
  by: repeatable
    .describe('Dimensions or cost_centre, separated by commas. The default is tenant,cost_centre,business_path,model.')
    .transform((texts) => (texts === undefined ? undefined : parseGroupings([texts].flat()))),
  where: repeatable
    .describe('A filter such as tenant=acme or cost_centre!=Sales. Repeatable.')
    .transform((texts = []) => parseLineFilters([texts].flat())),
  tenant: z.string().optional().describe("One tenant's own statement, without our cost or markup."),
  currency: currencyCode.optional().describe("The default is the settings' own."),
})

const preview = z.looseObject({
  period: z.string(),
  status: z.enum(['open', 'closed']),
  currency: z.string(),
  total: z.string().describe('In the currency, to its minor unit.'),
  line_count: z
    .number()
    .int()
    .nullable()
    .describe('null when there are more than the limit, and they were not counted.'),
  lines: z.array(z.looseObject({ tenant: z.string().nullable().optional(), amount: z.string() })),
}) as unknown as z.ZodType<Preview>

const record = z.object({
  action: z.enum(['close', 'reopen']),
  month: z.string(),
  at: z.string(),
  by: z.string(),
  reason: z.string(),
  currency: z.string(),
  total: z.string(),
  sha256: z.string().describe("Of the month's CSV export with no options."),
})

const periods = z.object({
  periods: z.array(
    z.object({
      month: z.string(),
      status: z.enum(['open', 'closed']),
      finished: z.boolean().describe('The month is over.'),
      latest: z.boolean().describe('It is the latest close, so it can be reopened.'),
      close: record.nullable(),
    }),
  ),
  history: z.array(record).describe('Every close and reopen, the latest first.'),
})

const signature = z.strictObject({
  by: z.string().trim().min(1).max(200).optional().describe('The person. The name of the key is recorded too.'),
  reason: z.string().trim().max(1_000).default(''),
})

const ofMonth = z.object({ month: calendarMonth })

export const billingRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/export',
      summary: 'The billing statement, as a file',
      ...access('tenant'),
      request: {
        query: statementQuery.extend({ format: z.enum(Object.keys(FORMATS) as FormatName[]).default('csv') }),
      },
      responses: { 200: { description: 'The file. A failure on the way breaks the connection off.' } },
    }),
    async (c) => {
      const request = c.req.valid('query')
      const format = FORMATS[request.format]
      return download(c.var.query, await statementFor(c, request, format), format)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/export/preview',
      summary: 'The totals and first lines of the billing statement',
      ...access('tenant'),
      request: { query: statementQuery.extend({ limit: limitParam.max(20_000).default(1_000) }) },
      responses: answers('As the JSON export, cut at the limit.', preview),
    }),
    async (c) => {
      const request = c.req.valid('query')
      const statement = await statementFor(c, request, FORMATS.json)
      return c.json(await previewOf(statement, request.limit).finally(statement.release), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/periods',
      summary: 'Which months are closed, and by whom',
      ...access('viewer'),
      responses: answers('The months, the latest first.', periods),
    }),
    async (c) => c.json(await listPeriods(c.var.query), 200),
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/periods/{month}/close',
      summary: 'Freeze the statement of a finished month',
      ...access('admin'),
      request: {
        params: ofMonth,
        body: json(
          'Optional.',
          signature.extend({ force: z.boolean().default(false).describe('Despite unpriced calls.') }),
        ),
      },
      responses: answers('The record of the close.', record),
    }),
    async (c) => {
      const { pipeline, warehouse } = c.var.ledger
      const { force = false, ...given } = c.req.valid('json')
      await refuseWhilePending(pipeline)
      const terms = { ...signed(c, given), force }
      return c.json(recordOf(await closeMonth(c.var.query, warehouse, c.req.valid('param').month, terms)), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/periods/{month}/reopen',
      summary: 'Take back the latest close',
      ...access('admin'),
      request: { params: ofMonth, body: json('Optional.', signature) },
      responses: answers('The record of the reopening.', record),
    }),
    async (c) => {
      const event = await reopenMonth(c.var.query, c.req.valid('param').month, signed(c, c.req.valid('json')))
      return c.json(recordOf(event), 200)
    },
  )

async function statementFor(
  c: Context<ApiEnv>,
  { by, where, tenant, limit, ...request }: z.output<typeof statementQuery> & { limit?: number },
  format: Format,
): Promise<Statement> {
  const asker = c.var.query
  const hasEnds = request.from !== undefined || request.to !== undefined
  const period = await resolvePeriod(asker, hasEnds ? request : { period: 'last-month', ...request })
  const filters = tenant === undefined ? where : [{ dimension: 'tenant' as const, values: [tenant] }, ...where]
  const view = viewOf(format.grouping(by), filters, asker.tenant, format.prices)
  // The only unscoped read for a viewer who is bound to a tenant: its last cent and its share of spread cost depend on
  // the other tenants' totals. The view keeps only that tenant's lines.
  const everyone = { ...asker, db: c.var.ledger.warehouse.db, tenant: null }
  return findStatement(everyone, request, period, { ...view, limit })
}

function signed(c: Context<ApiEnv>, { by, reason = '' }: Partial<Signature>): Signature {
  return { by: signedName(c.var.caller, by), reason }
}

/** A busy server always has a moment's spans in hand, so only those that came before the request count. */
async function refuseWhilePending(pipeline: Pipeline): Promise<void> {
  const askedAt = Date.now()
  const arrivedBy = Math.max(askedAt, pipeline.receiver.lastBatch)
  for (;;) {
    const { spans } = await pipeline.backlog(arrivedBy)
    if (spans === 0) return
    if (Date.now() - askedAt > SETTLING_PATIENCE_MS) {
      throw new UserError(
        `There are spans pending (${plural(spans, 'span')}), so the statement may lack their cost. ` +
          'Close again once spanledger status shows none.',
        'conflict',
      )
    }
    pipeline.worker?.wake(true)
    await sleep(100)
  }
}
