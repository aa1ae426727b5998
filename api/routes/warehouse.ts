import { createRoute, z } from '@hono/zod-openapi'
import { messageOf } from '../../config/errors.ts'
import { VERSION } from '../../config/package.ts'
import { redactError } from '../../config/redact.ts'
import { importFile } from '../../ingest/import.ts'
import type { Pipeline } from '../../ingest/pipeline.ts'
import { holdings } from '../../queries/status.ts'
import { dayOf, isoTime } from '../../schema/calendar.ts'
import { flagParam } from '../params.ts'
import { chunksOf } from '../request-body.ts'
import { access, answers, router } from '../router.ts'
import { count } from '../shapes.ts'

const status = z.object({
  version: z.string(),
  engine: z.enum(['embedded', 'server']),
  timezone: z.string(),
  pending_spans: count.describe('0 once reports show all that was acknowledged, under the current settings.'),
  replay_spans: count.describe('The part of pending_spans that is history being settled again.'),
  oldest_pending: z.string().nullable().describe('When the oldest span that is not in reports yet arrived.'),
  worker_failure: z.string().nullable().describe('Why settling is failing, when it is.'),
  ingest_refusal: z.string().nullable().describe('Why new spans are refused, when they are.'),
  worker: z.enum(['settling', 'standing_by', 'none']).describe('Of the process that answers.'),
  expired_before: z.string().nullable().describe('Only daily totals remain of the days before this one.'),
  logged_spans: count,
  first_day: z.string().nullable(),
  last_day: z.string().nullable(),
  stale_days: count.describe('Days that reports read from steps, because their rollup is not written yet.'),
})

const imported = z.object({
  spans: count,
  rejected: count,
  problems: z.array(z.object({ line: count, cause: z.string() })).describe('The first 1,000 rejected records.'),
})

function workerState({ worker }: Pipeline): z.infer<typeof status>['worker'] {
  if (worker === null) return 'none'
  return worker.active ? 'settling' : 'standing_by'
}

export const warehouseRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/status',
      summary: 'What the warehouse holds, and what is pending',
      ...access('viewer'),
      request: {
        query: z.object({ wait: flagParam.describe('Answer once all that was acknowledged so far is in reports.') }),
      },
      responses: answers('The status.', status),
    }),
    async (c) => {
      const { pipeline, warehouse } = c.var.ledger
      if (c.req.valid('query').wait) await pipeline.settled()
      const backlog = await pipeline.backlog()
      const { expiredBefore } = pipeline.rulebook
      return c.json(
        {
          version: VERSION,
          engine: warehouse.engine.shared ? ('server' as const) : ('embedded' as const),
          timezone: c.var.query.settings.timezone,
          pending_spans: backlog.spans,
          replay_spans: backlog.replaySpans,
          oldest_pending: backlog.oldestBatch === 0 ? null : isoTime(backlog.oldestBatch),
          worker_failure: pipeline.worker?.failure ? redactError(messageOf(pipeline.worker.failure)) : null,
          ingest_refusal: pipeline.whyNotReady(),
          worker: workerState(pipeline),
          expired_before: expiredBefore > 0 ? dayOf(expiredBefore, c.var.query.settings.timezone) : null,
          ...(await holdings(c.var.query.db)),
        },
        200,
      )
    },
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/import',
      summary: 'Load one file of spans, of any size and format, from the request body',
      ...access('ingest'),
      request: { query: z.object({ wait: flagParam.describe('Answer once the spans are in reports.') }) },
      responses: answers('What was loaded, and what was not.', imported),
    }),
    async (c) => {
      const { pipeline } = c.var.ledger
      const result = await importFile(pipeline.receiver, chunksOf(c))
      if (c.req.valid('query').wait) await pipeline.settled()
      return c.json(result, 200)
    },
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/rebuild',
      summary: 'Settle the whole log again, in the background',
      ...access('admin'),
      responses: answers('How many spans were queued.', z.object({ spans: count })),
    }),
    async (c) => c.json({ spans: await c.var.ledger.pipeline.rebuild() }, 200),
  )
