import { sumOf } from '../../pricing/money.ts'
import { COST_PARTS, COUNT_MEASURES } from '../../schema/measures.ts'
import { UNATTRIBUTED } from '../../text/words.ts'
import type { Line } from '../statement/account.ts'
import { fixed, plain } from '../statement/rounding.ts'
import type { Statement } from '../statement/statement.ts'
import { CHARGE_PLACES } from '../statement/terms.ts'

export type Cell = string | number | null

/** A column of a statement's lines. Amounts and other decimals are strings. */
export interface Column {
  name: string
  type: 'text' | 'count' | 'amount' | 'decimal'
  value(line: Line): Cell
}

/** What a line's amount is made of, in the order of `COST_PARTS`. */
export const CHARGES = ['input', 'cache_read', 'cache_write', 'output', 'fees'] as const

/** Where the tokens of each are among a line's counts. Fees have none, which is -1. */
export const TOKEN_COUNTS = CHARGES.map((name) => (COUNT_MEASURES as readonly string[]).indexOf(`${name}_tokens`))

export function kindOf({ part, shared }: Line): 'usage' | 'shared' | 'adjustment' {
  return part.adjustment ? 'adjustment' : shared ? 'shared' : 'usage'
}

export function descriptionOf({ part, shared }: Line): string | null {
  if (part.adjustment) return `Adjustment to ${part.month}${shared ? ': share of unattributed cost' : ''}`
  return shared ? 'Share of unattributed cost, in proportion to cost' : null
}

/** The columns of CSV, xlsx and JSON. Our cost and markup are left out of a tenant's own statement here. */
export function columnsOf({ basis, view }: Statement, unattributed: string | null = UNATTRIBUTED): Column[] {
  const column = (name: string, type: Column['type'], value: Column['value']): Column => ({ name, type, value })
  const amount = (minorUnits = 0n): string => fixed(minorUnits, basis.digits)
  const ours = (columns: Column[]): Column[] => (view.audience === null ? columns : [])
  return [
    column('month', 'text', ({ part }) => part.month),
    column('kind', 'text', kindOf),
    ...view.by.flatMap((name, index) => [
      column(name, 'text', ({ labels }) => labels[index] || (name === 'tenant' ? unattributed : null)),
      ...ours(name === 'cost_centre' ? [column('ledger_account', 'text', (line) => line.ledgerAccount || null)] : []),
    ]),
    column('currency', 'text', () => basis.currency),
    column('amount', 'amount', (line) => amount(line.amount)),
    ...COUNT_MEASURES.map((name, index) => column(name, 'count', ({ counts }) => counts[index] as number)),
    ...CHARGES.map((name, index) => column(`${name}_amount`, 'amount', ({ amounts }) => amount(amounts[index]))),
    column('exchange_rate', 'decimal', ({ part }) => part.rate),
    column('amount_usd', 'decimal', ({ charge }) => plain(charge, CHARGE_PLACES)),
    ...ours([
      column('markup_usd', 'decimal', ({ markups }) => plain(sumOf(markups), CHARGE_PLACES)),
      column('cost_usd', 'decimal', ({ costs }) => plain(sumOf(costs), 12)),
      ...COST_PARTS.map((name, index) => column(name, 'decimal', ({ costs }) => plain(costs[index] as bigint, 12))),
    ]),
    column('description', 'text', descriptionOf),
  ]
}

/** "Cache read tokens", from cache_read_tokens. */
export function headingOf(name: string): string {
  if (name.startsWith('tag.')) return name
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ').replace(/usd$/, 'USD')
}

/** 1,234,567.80. Not through Intl, whose output changes between releases of Node. */
export function grouped(number: string | number): string {
  return String(number).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','))
}
