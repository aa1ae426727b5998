import { sql } from 'kysely'
import { allocate, parseUsd, sumBy } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import { TOKEN_CLASSES, type TokenClass } from '../../pricing/usage.ts'
import { COST_PARTS, COUNT_MEASURES, type Sums } from '../../schema/measures.ts'
import { readPriceCards } from '../prices.ts'
import { fine } from './exact.ts'
import { COST, columnsOf, type Source, sumsOf } from './source.ts'

export const LINE_LABELS = ['business_type', 'business_path', 'agent', 'step', 'model', 'provider'] as const
export type LineLabel = (typeof LINE_LABELS)[number]
const COLUMNS = [...LINE_LABELS, 'price_status', 'price_id', 'tool_price_id'] as const

/** Something in the earlier period and in the later one. */
export interface Pair<Value> {
  before: Value
  after: Value
}

type Row = Record<(typeof COLUMNS)[number], string> & Sums & { is_after: 0 | 1 }

/** The calls of one step of one path at one price. Counts and picodollars are `fine`; a missing label is ''. */
export interface Line extends Record<LineLabel, string> {
  /** What changes with the model mix: the model, who bills for it, and the tier. */
  variant: string
  card: Price | undefined
  toolCard: Price | undefined
  /** Those that have a cost. */
  calls: bigint
  unpricedCalls: bigint
  tokens: Record<TokenClass, bigint>
  costs: Record<TokenClass, bigint>
  fees: bigint
  cost: bigint
}

export async function readLines(source: Source): Promise<Pair<Line[]>> {
  const measures = [...COUNT_MEASURES, ...COST_PARTS]
  const rows = ((await source
    .rows(source.plan(COLUMNS), [source.isAfter, ...columnsOf([...COLUMNS, ...measures]), COST.as('cost_usd')])
    ?.select(['is_after', ...COLUMNS, ...sumsOf([...measures, 'cost_usd'])])
    .groupBy(['is_after', ...COLUMNS])
    .orderBy(sql`cost_usd DESC, ${sql.join(COLUMNS.map((name) => sql.ref(name)))}`)
    .execute()) ?? []) as Row[]
  const cards = await readPriceCards(source.context, rows)
  const linesOf = (isAfter: 0 | 1): Line[] =>
    rows.filter((row) => row.is_after === isAfter).map((row) => lineOf(row, cards))
  return { before: linesOf(0), after: linesOf(1) }
}

function lineOf(row: Row, cards: Map<string, Price>): Line {
  const card = cards.get(row.price_id)
  const tokens = TOKEN_CLASSES.map((name) => fine(row[`${name}_tokens`]))
  const other = fine(parseUsd(row.other_cost_usd))
  // A cost that the span reported has no split, so it is spread over its tokens.
  const isReported = row.price_status === 'reported' && tokens.some((count) => count > 0n)
  const costs = isReported
    ? allocate(other, tokens)
    : TOKEN_CLASSES.map((name) => fine(parseUsd(row[`${name}_cost_usd`])))
  return {
    ...(Object.fromEntries(LINE_LABELS.map((name) => [name, row[name]])) as Record<LineLabel, string>),
    variant: JSON.stringify([row.model, row.provider, card?.tier]),
    card,
    toolCard: cards.get(row.tool_price_id),
    calls: fine(row.calls - row.unpriced_calls),
    unpricedCalls: fine(row.unpriced_calls),
    tokens: byClass(tokens),
    costs: byClass(costs),
    fees: isReported ? 0n : other,
    cost: fine(parseUsd(row.cost_usd)),
  }
}

function byClass([input = 0n, cache_read = 0n, cache_write = 0n, output = 0n]: bigint[]): Record<TokenClass, bigint> {
  return { input, cache_read, cache_write, output }
}

export function promptOf({ tokens }: Line): bigint {
  return tokens.input + tokens.cache_read + tokens.cache_write
}

export function only(lines: Pair<Line[]>, keep: (line: Line) => boolean): Pair<Line[]> {
  return { before: lines.before.filter(keep), after: lines.after.filter(keep) }
}

/** Both periods' lines, grouped by a key. A group can be empty on one side. */
export function pairBy<Key>(lines: Pair<Line[]>, keyOf: (line: Line) => Key): Map<Key, Pair<Line[]>> {
  const pairs = new Map<Key, Pair<Line[]>>()
  for (const side of ['before', 'after'] as const) {
    for (const line of lines[side]) {
      const key = keyOf(line)
      const pair = pairs.get(key) ?? { before: [], after: [] }
      pair[side].push(line)
      pairs.set(key, pair)
    }
  }
  return pairs
}

export function totals(lines: Pair<Line[]>, amountOf: (line: Line) => bigint): Pair<bigint> {
  return { before: sumBy(lines.before, amountOf), after: sumBy(lines.after, amountOf) }
}
