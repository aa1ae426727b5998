import { createRoute, z } from '@hono/zod-openapi'
import { stream } from 'hono/streaming'
import { log } from '../../config/log.ts'
import { failureOf } from '../failures.ts'
import { chunksOf } from '../request-body.ts'
import { access, answers, router } from '../router.ts'

/** A line of a restore's answer. */
export type RestoreNews = { done: number; total: number } | { restored_from: string } | { error: string }

/** A download that has stalled would keep expired spans from being deleted. */
const STALL_MS = 120_000
/** Clients and proxies give up on an answer that stays silent. */
const HEARTBEAT_MS = 15_000

function logged(error: unknown): never {
  log.error({ err: error }, 'a backup broke off')
  throw error
}

/** Has its first piece in hand, so that a refusal still gets a status of its own. */
async function download(pieces: AsyncGenerator<Buffer>): Promise<ReadableStream<Uint8Array>> {
  let first: IteratorResult<Buffer> | null = await pieces.next()
  let watchdog: NodeJS.Timeout | undefined
  const cancel = async (): Promise<void> => {
    clearTimeout(watchdog)
    await pieces.return(undefined)
  }
  return new ReadableStream({
    async pull(controller): Promise<void> {
      clearTimeout(watchdog)
      const { done, value } = first ?? (await pieces.next().catch(logged))
      first = null
      if (done) return controller.close()
      controller.enqueue(value)
      watchdog = setTimeout(() => cancel().then(() => controller.error(new Error('stalled'))), STALL_MS).unref()
    },
    cancel,
  })
}

// Their code is imported on demand, which keeps tar out of every other command's start.
export const backupsRoutes = router()
  .openapi(
    createRoute({
      method: 'post',
      path: '/backup',
      summary: 'Download the whole warehouse as one file',
      ...access('admin'),
      responses: { 200: { description: 'A tar file. It is whole if its last entry is manifest.json.gz.' } },
    }),
    async (c) => {
      const { backUp } = await import('../../schema/backup/backup.ts')
      return c.body(await download(backUp(c.var.ledger.warehouse)), 200, { 'Content-Type': 'application/x-tar' })
    },
  )
  .openapi(
    createRoute({
      method: 'get',
      path: '/restore',
      summary: 'Whether a backup could be restored here',
      ...access('admin'),
      responses: answers('It could. A warehouse that holds data answers 409.', z.object({})),
    }),
    async (c) => {
      const { refuseUnlessEmpty } = await import('../../ingest/restore.ts')
      await refuseUnlessEmpty(c.var.ledger.warehouse, c.var.ledger.pipeline)
      return c.json({}, 200)
    },
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/restore',
      summary: 'Load the backup in the request body into an empty warehouse',
      ...access('admin'),
      responses: {
        200: { description: 'JSON lines of progress. The last has restored_from, or error.' },
        400: { description: 'The file is damaged.' },
        409: { description: 'The warehouse holds data, or the file is from a newer version.' },
      },
    }),
    async (c) => {
      const { warehouse, pipeline } = c.var.ledger
      const { checkBackup } = await import('../../ingest/restore.ts')
      const { manifest, load } = await checkBackup(warehouse, pipeline, chunksOf(c))
      c.header('Content-Type', 'application/x-ndjson')
      return stream(c, async (lines) => {
        const tell = (news: RestoreNews): Promise<unknown> => lines.writeln(JSON.stringify(news))
        const heartbeat = setInterval(() => lines.writeln(''), HEARTBEAT_MS)
        try {
          await load((done, total) => tell({ done, total }))
          if (pipeline.worker !== null) await pipeline.settled()
          await tell({ restored_from: manifest.created_at })
        } catch (error) {
          await tell({ error: failureOf(error, c.var.caller).message })
        } finally {
          clearInterval(heartbeat)
        }
      })
    },
  )
