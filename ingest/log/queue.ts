import { randomUUID } from 'node:crypto'
import { type Expression, type SqlBool, sql } from 'kysely'
import { insertRows } from '../../schema/insert.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Tables } from '../../schema/tables.ts'
import type { Warehouse } from '../../schema/warehouse.ts'

/** One batch of the log that the worker has to settle, for the first time or as a replay. */
export type Ticket = Omit<Tables['batch_queue'], 'done'>

export interface Backlog {
  spans: number
  replaySpans: number
  /** When the oldest batch that was never settled arrived; 0 when there is none. */
  oldestBatch: number
}

export function newTicket(batch: number, spans: number, replay: Ticket['replay'] = 0): Ticket {
  return { ticket: randomUUID(), batch, spans, replay }
}

export async function writeTickets({ engine }: Warehouse, tickets: readonly Ticket[], done: boolean): Promise<void> {
  await insertRows(
    engine,
    'batch_queue',
    tickets.map((ticket) => ({ ...ticket, done })),
  )
}

function pending(db: Database) {
  return db
    .selectFrom('batch_queue')
    .select(['ticket', 'batch', 'spans', 'replay'])
    .groupBy(['ticket', 'batch', 'spans', 'replay'])
    .having(sql<SqlBool>`max(done) = 0`)
}

/** New spans come before replays, so a long replay does not make reports late. */
export function pendingTickets(db: Database, limit: number): Promise<Ticket[]> {
  return pending(db).orderBy('replay').orderBy('batch').limit(limit).execute()
}

/** What is pending of the batches that had arrived by `arrivedBy`. */
export function readBacklog(db: Database, arrivedBy = Number.MAX_SAFE_INTEGER): Promise<Backlog> {
  return db
    .selectFrom(pending(db).where('batch', '<=', arrivedBy).as('tickets'))
    .select([
      sql<number>`sum(tickets.spans)`.as('spans'),
      sql<number>`sumIf(tickets.spans, replay)`.as('replaySpans'),
      sql<number>`minIf(batch, NOT replay)`.as('oldestBatch'),
    ])
    .executeTakeFirstOrThrow()
}

export function spansOf(tickets: readonly Ticket[]): number {
  return tickets.reduce((total, { spans }) => total + spans, 0)
}

/** Queues again each batch that holds a matching span, and returns how many spans that is. */
export async function replayBatches(warehouse: Warehouse, matches: Expression<SqlBool> = sql`1`): Promise<number> {
  const batches = await warehouse.db
    .selectFrom('span_log')
    .select(['batch', sql<number>`count()`.as('spans')])
    // A batch that was never indexed is either still queued or was never acknowledged.
    .where('batch', 'in', warehouse.db.selectFrom('trace_index').select('target').where('relation', '=', 'batch'))
    .groupBy('batch')
    .having(sql<SqlBool>`countIf(${matches}) > 0`)
    .execute()
  const tickets = batches.map(({ batch, spans }) => newTicket(batch, spans, 1))
  await writeTickets(warehouse, tickets, false)
  return batches.reduce((total, { spans }) => total + spans, 0)
}
