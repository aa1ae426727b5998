import type { QueryContext } from '../../queries/context.ts'
import { monthOf } from '../../queries/currency.ts'
import { readDays } from '../../queries/days.ts'
import { monthsBetween } from '../statement/months.ts'
import { type PeriodEvent, readBooks } from './events.ts'

export type PeriodRecord = Omit<PeriodEvent, 'sequence' | 'id' | 'statement'>

export interface MonthStatus {
  month: string
  status: 'open' | 'closed'
  /** The month is over, so it can be closed. */
  finished: boolean
  /** It is the latest close, so it can be reopened. */
  latest: boolean
  close: PeriodRecord | null
}

const RECENT_MONTHS = 36

/** The recent months since the first with usage, any older ones with usage or a close, and the record. Latest first. */
export async function listPeriods({
  db,
  settings,
  now,
}: QueryContext): Promise<{ periods: MonthStatus[]; history: PeriodRecord[] }> {
  const [{ events, closes }, days] = await Promise.all([readBooks(db), readDays(db)])
  const current = monthOf(now, settings.timezone)
  const used = [...days.map(({ day }) => day.slice(0, 7)), ...events.map(({ month }) => month), current].sort()
  const months = new Set([...used, ...monthsBetween(used[0] as string, current).slice(-RECENT_MONTHS)])
  const periods = [...months].sort().map((month): MonthStatus => {
    const close = closes.find((event) => event.month === month)
    return {
      month,
      status: close ? 'closed' : 'open',
      finished: month < current || close !== undefined,
      latest: month === closes.at(-1)?.month,
      close: close ? recordOf(close) : null,
    }
  })
  return { periods: periods.reverse(), history: events.map(recordOf).reverse() }
}

export function recordOf({ sequence, id, statement, ...record }: PeriodEvent): PeriodRecord {
  return record
}
