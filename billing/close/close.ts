import { createHash, randomUUID } from 'node:crypto'
import { sql } from 'kysely'
import { UserError } from '../../config/errors.ts'
import { log } from '../../config/log.ts'
import type { QueryContext } from '../../queries/context.ts'
import { isoTime } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { plural } from '../../text/words.ts'
import { csv } from '../formats/csv.ts'
import { bytesOf } from '../formats/format.ts'
import { unpricedCalls } from '../statement/account.ts'
import type { Basis } from '../statement/basis.ts'
import { draftMonth } from '../statement/draft.ts'
import { fixed } from '../statement/rounding.ts'
import { drawUp, readPrices, type Statement } from '../statement/statement.ts'
import { stored, storeUsage } from '../statement/usage.ts'
import { DEFAULT_GROUPING, viewOf } from '../statement/view.ts'
import { commitEvent, overtaken, type PeriodEvent, readBooks, writeBasis } from './events.ts'

export interface Signature {
  by: string
  reason: string
}

/** Freezes a finished month. The caller has made sure that no spans are pending. */
export async function closeMonth(
  context: QueryContext,
  warehouse: Warehouse,
  month: string,
  { force, ...signature }: Signature & { force: boolean },
): Promise<PeriodEvent> {
  const { db, settings, now } = context
  const books = await readBooks(db)
  const earlier = books.closes.find((close) => close.month === month)
  if (earlier) throw new UserError(`${month} was already closed by ${earlier.by} at ${earlier.at}.`, 'conflict')
  const draft = await draftMonth(context, books, month, settings.billing.currency)
  if (now < draft.to) {
    throw new UserError(`${month} is not over. It can be closed from ${isoTime(draft.to)}.`, 'conflict')
  }

  // From the totals first, so that a refusal does not wait for the whole statement.
  if (!force) refuseUnpriced(await drawUp(context, { basis: draft, statement: null }, viewOf([], [], null, 'unused')))

  const sequence = books.events.length + 1
  const statement = `${sequence}-${randomUUID()}`
  let event: PeriodEvent
  try {
    await storeUsage(context, draft, statement)
    const basis = await narrowed(db, draft, statement)
    // Read back from what was stored, as every export will be.
    const closed = await drawUp(context, { basis, statement }, viewOf(DEFAULT_GROUPING, [], null, 'unused'))
    const hash = createHash('sha256')
    for await (const chunk of bytesOf(closed, csv)) hash.update(chunk)
    if (!force) refuseUnpriced(closed)
    await writeBasis(warehouse, statement, basis)
    const record = { currency: basis.currency, total: fixed(closed.total, basis.digits), sha256: hash.digest('hex') }
    event = { sequence, id: randomUUID(), action: 'close', month, at: stamp(now), ...signature, statement, ...record }
  } catch (error) {
    await dropUsage(db, statement).catch(logLeftovers)
    const winner = (await readBooks(db)).events[sequence - 1]
    throw winner ? overtaken(winner) : error
  }
  await commitEvent(db, event).finally(() => dropAbandoned(db).catch(logLeftovers))
  return event
}

/** Takes back the latest close. Later closes build on earlier ones, so no other can be. */
export async function reopenMonth(
  { db, now }: QueryContext,
  month: string,
  signature: Signature,
): Promise<PeriodEvent> {
  const { events, closes } = await readBooks(db)
  const position = closes.findIndex((close) => close.month === month)
  const [close, ...later] = position < 0 ? [] : closes.slice(position)
  if (close === undefined) throw new UserError(`${month} is not closed.`, 'conflict')
  if (later.length > 0) {
    const first = later.reverse().map((each) => each.month)
    throw new UserError(`Only the latest close can be taken back. First reopen ${first.join(', then ')}.`, 'conflict')
  }
  const made = { sequence: events.length + 1, id: randomUUID(), at: stamp(now), ...signature }
  const event: PeriodEvent = { ...close, ...made, action: 'reopen' }
  await commitEvent(db, event)
  return event
}

function stamp(epochMs: number): string {
  return isoTime(epochMs - (epochMs % 1000))
}

function refuseUnpriced({ basis, accounts }: Statement): void {
  const calls = unpricedCalls(accounts)
  if (calls === 0) return
  throw new UserError(
    `The statement of ${basis.month} has ${plural(calls, 'unpriced call')}. Run spanledger doctor for the fix, or close ` +
      'with --force: their cost then comes as an adjustment once they have a price.',
    'conflict',
  )
}

/** The basis with just the prices that were used, and without the adjustments that came to nothing. */
async function narrowed(db: Database, draft: Basis, statement: string): Promise<Basis> {
  const rows = (await stored(db, [statement])
    .select(['month', 'price_id', 'tool_price_id'])
    .distinct()
    .execute()) as Record<'month' | 'price_id' | 'tool_price_id', string>[]
  const ids = rows.flatMap((row) => [row.price_id, row.tool_price_id]).filter(Boolean)
  const parts = draft.parts.filter((part) => !part.adjustment || rows.some(({ month }) => month === part.month))
  return { ...draft, parts, prices: await readPrices(db, draft, ids) }
}

/** Drops the usage of closes that crashed or lost a race: those whose place in the sequence another has taken. */
async function dropAbandoned(db: Database): Promise<void> {
  const { events } = await readBooks(db)
  const usage = db.withTables<{ statement_usage: { statement: string } }>().selectFrom('statement_usage')
  for (const { statement } of await usage.select('statement').groupBy('statement').execute()) {
    const winner = events[Number.parseInt(statement, 10) - 1]
    if (winner && winner.statement !== statement) await dropUsage(db, statement)
  }
}

async function dropUsage(db: Database, statement: string): Promise<void> {
  await sql`ALTER TABLE statement_usage DROP PARTITION ${statement}`.execute(db)
}

function logLeftovers(error: unknown): void {
  log.warn({ err: error }, 'the rows of an unfinished close stay until the next close')
}
