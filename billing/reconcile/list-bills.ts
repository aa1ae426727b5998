import { groupBy } from '../../config/multimap.ts'
import { formatUsd, parseUsd, sumBy } from '../../pricing/money.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Usd } from '../../schema/measures.ts'
import { countOnce } from './overlap.ts'
import { readBills, sumLines } from './store.ts'

export interface ListedBill {
  id: string
  name: string
  format: string
  providers: string[]
  account: string | null
  first_day: string
  last_day: string
  total_usd: Usd
  counted_usd: Usd
  loaded_at: string
}

/** The last to be loaded comes first. */
export async function listBills(db: Database): Promise<ListedBill[]> {
  const bills = await readBills(db)
  const counted = groupBy(countOnce(bills, await sumLines(db, bills)), ({ bill }) => bill.id)
  return bills.map(({ id, name, format, coverage, account, total, loadedAt }) => {
    const days = coverage.flatMap(({ first, last }) => [first, last]).sort()
    return {
      id,
      name,
      format,
      providers: coverage.map(({ provider }) => provider).sort(),
      account: account || null,
      first_day: days[0] as string,
      last_day: days.at(-1) as string,
      total_usd: total,
      counted_usd: formatUsd(sumBy(counted.get(id) ?? [], ({ amount }) => parseUsd(amount))),
      loaded_at: loadedAt,
    }
  })
}
