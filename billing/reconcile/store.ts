import { type Kysely, sql } from 'kysely'
import { UserError } from '../../config/errors.ts'
import { insertRows } from '../../schema/insert.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Usd } from '../../schema/measures.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { ChargeKind } from './formats/format.ts'

export interface Bill {
  id: string
  /** The number of its lines in `bill_lines`. */
  load: number
  name: string
  format: string
  /** The user's label. Bills of different accounts always add up. */
  account: string
  loadedAt: string
  total: Usd
  /** The days that it speaks for, by provider. */
  coverage: { provider: string; first: string; last: string }[]
  /** What its rows are broken down by. Only bills that agree in this can be pages of one export. */
  breakdown: string
  /** The step that its amounts are rounded to, or '0'. */
  roundedTo: Usd
}

/** A bill's lines for one day, scope, model and kind. */
export interface BilledSum {
  load: number
  day: string
  provider: string
  scope: string
  model: string
  kind: ChargeKind
  /** A later bill of the account has the same lines. */
  repeated: 0 | 1
  lines: number
  amount: Usd
  prompt: number
  cache: number
  output: number
}

const LINE_COLUMNS = [
  'load',
  'day',
  'provider',
  'scope',
  'model',
  'kind',
  'identity',
  'amount_usd',
  'prompt_tokens',
  'cache_tokens',
  'output_tokens',
] as const

type BillTables = {
  bills: { id: string; version: number; removed: 0 | 1; summary: string }
  bill_lines: Record<(typeof LINE_COLUMNS)[number], string | number>
}

function tablesOf(db: Database): Kysely<BillTables> {
  return db as unknown as Kysely<BillTables>
}

/** The last to be loaded comes first. */
export async function readBills(db: Database): Promise<Bill[]> {
  const rows = await tablesOf(db)
    .selectFrom('bills')
    .select(sql<string>`argMax(summary, version)`.as('latest'))
    .groupBy('id')
    .having(sql`argMax(removed, version)`, '=', 0)
    .execute()
  return rows.map(({ latest }): Bill => JSON.parse(latest)).sort((a, b) => b.load - a.load)
}

export async function writeBill({ db, engine }: Warehouse, bill: Bill, removed = false): Promise<void> {
  const { last } = await tablesOf(db)
    .selectFrom('bills')
    .select(sql<number>`max(version)`.as('last'))
    .executeTakeFirstOrThrow()
  await insertRows(engine, 'bills', [{ id: bill.id, version: last + 1, removed, summary: JSON.stringify(bill) }])
}

export async function deleteLines(db: Database, load: number): Promise<void> {
  await tablesOf(db).deleteFrom('bill_lines').where('load', '=', load).execute()
}

export async function removeBill(warehouse: Warehouse, id: string): Promise<Bill> {
  const bill = (await readBills(warehouse.db)).find((each) => each.id === id)
  if (!bill) throw new UserError(`There is no bill "${id}". spanledger reconcile --list shows the ids.`, 'not_found')
  await writeBill(warehouse, bill, true)
  await deleteLines(warehouse.db, bill.load)
  return bill
}

export async function sumLines(db: Database, bills: readonly Bill[]): Promise<BilledSum[]> {
  if (bills.length === 0) return []
  const loads = bills.map(({ load }) => load)
  const accounts = bills.map(({ account }) => bills.findIndex((first) => first.account === account))
  const account = sql`transform(load, [${sql.join(loads)}], [${sql.join(accounts)}], 0)`
  const lines = tablesOf(db)
    .selectFrom('bill_lines')
    .select(LINE_COLUMNS)
    .select(sql<0 | 1>`load < max(load) OVER (PARTITION BY identity, ${account})`.as('repeated'))
    .where('load', 'in', loads)
  const keys = ['load', 'day', 'provider', 'scope', 'model', 'kind', 'repeated'] as const
  return tablesOf(db)
    .selectFrom(lines.as('line'))
    .select(keys)
    .select(({ fn }) => [
      fn.countAll().as('lines'),
      fn.sum('amount_usd').as('amount'),
      fn.sum('prompt_tokens').as('prompt'),
      fn.sum('cache_tokens').as('cache'),
      fn.sum('output_tokens').as('output'),
    ])
    .groupBy(keys)
    .$castTo<BilledSum>()
    .execute()
}
