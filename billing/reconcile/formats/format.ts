import type { TokenClass } from '../../../pricing/usage.ts'
import type { Columns } from '../reading/columns.ts'
import type { Row } from '../reading/row.ts'

/** `usage` is tokens of any class. `fee` is all that is not tokens: searches, tax, credits. */
export type ChargeKind = TokenClass | 'usage' | 'fee'

/** `cache` is the part of `prompt` that was read from the cache or written to it. */
export interface Quantities {
  prompt: number
  cache: number
  output: number
}

/** What a row of a bill charges for. Any text is '' where the bill does not say. */
export interface Item {
  provider: string
  model: string
  kind: ChargeKind
  tokens?: Quantities
  /** The part of the account, as `project:proj_1`. Parts of one sort never overlap, whatever the export. */
  scope: string
  /** What tells the row from the others of its time. A revised bill repeats it, and another page does not. */
  identity: Record<string, string>
}

export interface BillFormat {
  name: string
  recognises(columns: Columns): boolean
  /** Column names, best first. */
  date: string[]
  end?: string
  amount: string[]
  /** Where the best amount column is empty, the next one holds the amount. */
  amountFallsBack?: boolean
  model: string[]
  currency?: string[]
  inCents?: boolean
  /** Each row is one request, so exports that share some rows add up to their union. */
  perRequest?: boolean
  /** For a file that bills for other things too. */
  isRelevant?(row: Row): boolean
  /** Whether a reading of a date such as 01/02/2026 agrees with the rest of its row. */
  fitsDate?(row: Row, epochMs: number): boolean
  itemOf(row: Row): Item
}

/** In order: "uncached input" is not "cached input", and "cache read input" is not input. */
const TOKEN_WORDS: [RegExp, TokenClass][] = [
  [/uncached|no.?cache/i, 'input'],
  [/cache.?(write|creation)/i, 'cache_write'],
  [/cache/i, 'cache_read'],
  [/output|response/i, 'output'],
  [/input/i, 'input'],
]

export function tokenClassIn(text: string): TokenClass | undefined {
  return TOKEN_WORDS.find(([words]) => words.test(text))?.[1]
}

export function quantitiesOf(kind: ChargeKind, tokens: number): Quantities {
  const isCache = kind === 'cache_read' || kind === 'cache_write'
  return {
    prompt: isCache || kind === 'input' ? tokens : 0,
    cache: isCache ? tokens : 0,
    output: kind === 'output' ? tokens : 0,
  }
}

export function scopeOf(sort: string, id: string): string {
  return id && `${sort}:${id.toLowerCase()}`
}
