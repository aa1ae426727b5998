import { setImmediate as breathe } from 'node:timers/promises'
import { sumOf } from '../../pricing/money.ts'
import type { ExchangeRate } from '../../queries/currency.ts'
import { isoTime } from '../../schema/calendar.ts'
import type { CountMeasure } from '../../schema/measures.ts'
import { costAndMarkup, type Line, lineCount, unpricedCalls } from '../statement/account.ts'
import { fixed } from '../statement/rounding.ts'
import { linesOf, type Statement } from '../statement/statement.ts'
import { DEFAULT_GROUPING, type Grouping } from '../statement/view.ts'
import { type Cell, type CHARGES, type Column, columnsOf, type kindOf } from './columns.ts'
import { batches, type Format } from './format.ts'
import { type Note, notesOf, partsOf, periodName } from './notes.ts'

export type JsonLine = Partial<Record<Grouping, string | null>> &
  Record<CountMeasure, number> &
  Record<'amount' | 'amount_usd' | `${(typeof CHARGES)[number]}_amount`, string> & {
    month: string
    kind: ReturnType<typeof kindOf>
    description: string | null
  }

/** A statement without its lines. What is optional is left out of a tenant's own. */
export interface JsonHead {
  period: string
  status: 'open' | 'closed'
  currency: string
  total: string
  cost_usd?: string
  markup_usd?: string
  unpriced_calls: number
  issuer: string
  from: string
  to: string
  timezone: string
  by: Grouping[]
  exchange_rates: ExchangeRate[]
  closed: { at: string; by?: string; sha256?: string } | null
  notes: Note[]
}

export interface Preview extends JsonHead {
  /** `null` when there are more lines than are shown, and they were not all drawn up. */
  line_count: number | null
  /** The sum of the adjustment lines; likewise `null` if there are any. */
  adjustments: string | null
  /** The sum of the lines that name no tenant. */
  unattributed: string | null
  lines: JsonLine[]
}

export const json: Format = {
  extension: 'json',
  contentType: 'application/json',
  prices: 'unused',
  grouping: (chosen) => chosen ?? DEFAULT_GROUPING,
  *write(statement) {
    const { accounts, basis, view } = statement
    const columns = columnsOf(statement, null)
    yield JSON.stringify({ ...headOf(statement), line_count: lineCount(accounts) }, null, 2).slice(0, -'\n}'.length)
    yield* list('tenants', view.by[0] === 'tenant' ? accounts : [], ({ tenant, total }) => ({
      tenant: tenant || null,
      total: fixed(total, basis.digits),
    }))
    yield* list('lines', linesOf(statement), (line) => jsonLine(columns, line))
    yield '\n}\n'
  },
}

/** The head and the first lines, for a screen. */
export async function previewOf(statement: Statement, limit: number): Promise<Preview> {
  const { accounts, basis, view, isCut } = statement
  const columns = columnsOf(statement, null)
  const lines: JsonLine[] = []
  let adjustments = 0n
  const hasAdjustments = partsOf(basis, accounts).some(({ adjustment }) => adjustment)
  for (const batch of batches(linesOf(statement))) {
    lines.push(...batch.slice(0, limit - lines.length).map((line) => jsonLine(columns, line)))
    adjustments += sumOf(batch.map(({ part, amount }) => (part.adjustment ? amount : 0n)))
    if (lines.length === limit && (isCut || !hasAdjustments)) break
    await breathe()
  }
  const unattributed = view.by[0] === 'tenant' ? accounts.find(({ tenant }) => tenant === '') : undefined
  return {
    ...headOf(statement),
    line_count: isCut ? null : lineCount(accounts),
    adjustments: isCut && hasAdjustments ? null : fixed(adjustments, basis.digits),
    unattributed: unattributed ? fixed(unattributed.total, basis.digits) : null,
    lines,
  }
}

function* list<Item>(name: string, items: Iterable<Item>, present: (item: Item) => object): Generator<string> {
  yield `,\n  "${name}": [`
  let separator = ''
  for (const batch of batches(items)) {
    yield separator + batch.map((item) => `\n    ${JSON.stringify(present(item))}`).join(',')
    separator = ','
  }
  yield separator ? '\n  ]' : ']'
}

function jsonLine(columns: readonly Column[], line: Line): JsonLine {
  const cells: Record<string, Cell> = {}
  for (const { name, value } of columns) cells[name] = value(line)
  return cells as JsonLine
}

function headOf(statement: Statement): JsonHead {
  const { basis, view, close, accounts, total } = statement
  const isOurs = view.audience === null
  const rated = basis.currency === 'USD' ? [] : partsOf(basis, accounts)
  return {
    period: periodName(basis),
    status: close ? 'closed' : 'open',
    currency: basis.currency,
    total: fixed(total, basis.digits),
    ...(isOurs && costAndMarkup(accounts)),
    unpriced_calls: unpricedCalls(accounts),
    issuer: basis.issuer,
    from: isoTime(basis.from),
    to: isoTime(basis.to),
    timezone: basis.timezone,
    by: view.by,
    exchange_rates: rated.map(({ month, rate }) => ({ month, rate: rate as string })),
    closed: close && { at: close.at, ...(isOurs && { by: close.by, sha256: close.sha256 }) },
    notes: notesOf(statement),
  }
}
