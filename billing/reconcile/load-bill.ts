import { randomInt } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { UserError } from '../../config/errors.ts'
import { quote } from '../../ingest/formats/json-values.ts'
import type { PriceBook } from '../../pricing/types.ts'
import { isoTime } from '../../schema/calendar.ts'
import { insertRows } from '../../schema/insert.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { MAX_NAME_LENGTH } from './limits.ts'
import { LineBatch } from './line-batch.ts'
import { listedModel } from './model-names.ts'
import { type Line, LineReader, type ReadingOptions } from './reading/line-reader.ts'
import { openTable } from './reading/open-table.ts'
import { type Bill, deleteLines, readBills, writeBill } from './store.ts'

export interface LoadOptions extends ReadingOptions {
  name: string
  /** For rows that do not name theirs. */
  provider?: string | undefined
  account?: string | undefined
}

const INSERT_LINES = 50_000

/** Stores a whole bill or nothing. One that is already stored is left as it is, except to take a new account. */
export async function loadBill(
  warehouse: Warehouse,
  book: PriceBook,
  bytes: AsyncIterable<Uint8Array>,
  options: LoadOptions,
): Promise<{ id: string; isNew: boolean }> {
  const table = await openTable(bytes)
  const [latest] = await readBills(warehouse.db)
  // The random part keeps apart loads that start together.
  const load = Math.max(Date.now() * 1000, (latest?.load ?? 0) + 1) + randomInt(1000)
  const batch = new LineBatch(table.format, load)
  const providerOf = providerFinder(book, options.provider)
  let hasStrayLines = false
  const insert = async (): Promise<void> => {
    hasStrayLines = true
    await insertRows(warehouse.engine, 'bill_lines', batch.take())
  }

  try {
    for await (const line of new LineReader(table, options).lines()) {
      const provider = providerOf(line)
      if (provider) batch.add(line, provider)
      if (batch.size > INSERT_LINES) await insert()
    }
    const summary = batch.summary()
    if (summary.coverage.length === 0) {
      const what = table.format.isRelevant ? 'rows for Bedrock' : 'rows below its header'
      throw new UserError(`The file has no ${what}. Check the period and the filters of the export.`)
    }
    const { name, account } = options
    const known = (await readBills(warehouse.db)).find(({ id }) => id === summary.id)
    if (known === undefined) {
      await insert()
      const bill: Bill = { ...summary, name, account: account ?? '', loadedAt: isoTime(Date.now()) }
      hasStrayLines = false
      await writeBill(warehouse, bill)
    } else if (account !== undefined && account !== known.account) {
      await writeBill(warehouse, { ...known, account })
    }
    return { id: summary.id, isNew: known === undefined }
  } finally {
    if (hasStrayLines) await deleteLines(warehouse.db, load)
  }
}

/** Our name for who sent the bill: the one that it states, else the user's choice, else its model's maker. */
function providerFinder(book: PriceBook, chosen = ''): (line: Line) => string {
  const memo = (find: (name: string) => string): LRUCache<string, string> =>
    new LRUCache({ max: 10_000, memoMethod: (name) => find(name) })
  const named = memo((name) => listedModel(book, name, '').provider || name.toLowerCase())
  const makers = memo((model) => listedModel(book, '', model).provider)
  return ({ provider, model, amount, place }) => {
    const stated = (provider || chosen).slice(0, MAX_NAME_LENGTH)
    const found = stated ? named.memo(stated) : makers.memo(model.slice(0, MAX_NAME_LENGTH))
    if (found || amount === null) return found
    const cause = model ? `${quote(model)} does not show who bills for it` : 'there is no model to show who bills'
    throw new UserError(`${place}: ${cause}. Give the option --provider, such as --provider openai.`)
  }
}
