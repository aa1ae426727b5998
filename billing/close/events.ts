import { sql } from 'kysely'
import { UserError } from '../../config/errors.ts'
import { insertRows } from '../../schema/insert.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { type Basis, FORMAT_VERSION } from '../statement/basis.ts'

/** A close, or the reopening that took one back. */
export interface PeriodEvent {
  /** From 1, without gaps. */
  sequence: number
  id: string
  action: 'close' | 'reopen'
  month: string
  at: string
  by: string
  reason: string
  statement: string
  currency: string
  total: string
  /** Of the statement's CSV export. */
  sha256: string
}

export interface Books {
  events: PeriodEvent[]
  /** The closes that still stand, in the order they were made. */
  closes: PeriodEvent[]
}

type EventTables = { period_events: PeriodEvent; statement_bases: { statement: string; basis: string } }

const MAX_TOKENS = 10

export async function readBooks(db: Database): Promise<Books> {
  const events = await db
    .withTables<EventTables>()
    .selectFrom('period_events')
    .selectAll()
    .orderBy('sequence')
    .execute()
  const closes: PeriodEvent[] = []
  for (const event of events) {
    if (event.action === 'close') closes.push(event)
    else closes.pop()
  }
  return { events, closes }
}

/** Adds the event unless another has taken its place in the sequence. */
export async function commitEvent(db: Database, event: PeriodEvent): Promise<void> {
  const columns = sql.join(Object.keys(event).map((name) => sql.id(name)))
  // A crash inside an insert can use up a token without leaving a row. Everyone then moves on to the same next one.
  for (let attempt = 0; attempt < MAX_TOKENS; attempt++) {
    await sql`INSERT INTO period_events (${columns})
      SETTINGS insert_deduplication_token = ${`${event.sequence}.${attempt}`}
      VALUES (${sql.join(Object.values(event))})`.execute(db)
    const winner = (await readBooks(db)).events.find(({ sequence }) => sequence === event.sequence)
    if (winner?.id === event.id) return
    if (winner) throw overtaken(winner)
  }
  throw new Error(`The record of this ${event.action} was not stored`)
}

export function overtaken({ by, action, month }: PeriodEvent): UserError {
  const did = action === 'close' ? 'closed' : 'reopened'
  return new UserError(`Meanwhile, ${by} ${did} ${month}. Nothing else has changed; try again if need be.`, 'conflict')
}

export async function writeBasis({ engine }: Warehouse, statement: string, basis: Basis): Promise<void> {
  await insertRows(engine, 'statement_bases', [{ statement, basis: JSON.stringify(basis) }])
}

/** The basis of each of these closes, by month, in the same order. */
export async function readBases(db: Database, closes: readonly PeriodEvent[]): Promise<Map<string, Basis>> {
  if (closes.length === 0) return new Map()
  const ids = closes.map(({ statement }) => statement)
  const rows = await db
    .withTables<EventTables>()
    .selectFrom('statement_bases')
    .selectAll()
    .where('statement', 'in', ids)
    .execute()
  return new Map(
    closes.map(({ month, statement }) => {
      const stored = rows.find((row) => row.statement === statement)
      if (!stored) throw new UserError(`The closed statement of ${month} is missing. Restore a backup.`, 'conflict')
      const basis: Basis = JSON.parse(stored.basis)
      if (basis.version > FORMAT_VERSION) {
        throw new UserError(`${month} was closed by a newer spanledger. Upgrade to read it.`, 'conflict')
      }
      return [month, basis]
    }),
  )
}
