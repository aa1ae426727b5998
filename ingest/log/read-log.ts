import { type Expression, type SqlBool, sql } from 'kysely'
import { parseUsd } from '../../pricing/money.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Span } from '../span.ts'
import { Batch } from './batch.ts'
import { SPAN_FIELDS, type SpanColumns, spanAt } from './span-row.ts'

/** Where some of a trace's spans are. */
export interface LogPlace {
  batch: number
  key: number
}

const PLACES_PER_QUERY = 20_000
const NAMES = Object.keys(SPAN_FIELDS)
// Maps come as lists of pairs: a JSON object would reorder keys that look like numbers.
const MAPS = ['usage_parts', 'details', 'attributes']
const SELECTED = NAMES.map((name) => (MAPS.includes(name) ? `arrayZip(${name}.keys, ${name}.values)` : name))

export async function readBatches(db: Database, ids: readonly number[]): Promise<Batch[]> {
  if (ids.length === 0) return []
  const batches = new Map(ids.map((id) => [id, new Batch(id, 0)]))
  await readSpans(db, sql`batch IN (${sql.raw(ids.join())})`, (id, span) => batches.get(id)?.block.push(span))
  return [...batches.values()]
}

/** The spans at these places, gathered in a batch of their own. */
export async function readPlaces(db: Database, places: readonly LogPlace[]): Promise<Batch> {
  const found = new Batch(0, 0)
  for (let start = 0; start < places.length; start += PLACES_PER_QUERY) {
    const chunk = places.slice(start, start + PLACES_PER_QUERY)
    const batches = [...new Set(chunk.map(({ batch }) => batch))].join()
    const pairs = chunk.map(({ batch, key }) => `(${batch},${key})`).join()
    // The list of batches alone is what lets ClickHouse skip partitions.
    await readSpans(
      db,
      sql`batch IN (${sql.raw(batches)}) AND (batch, trace_key) IN (${sql.raw(pairs)})`,
      (_, span) => {
        found.block.push(span)
      },
    )
  }
  return found
}

async function readSpans(
  db: Database,
  filter: Expression<SqlBool>,
  visit: (batch: number, span: Span) => void,
): Promise<void> {
  let cells: unknown[] = []
  const cell = (name: string, index: number): (() => unknown) => {
    if (MAPS.includes(name)) return () => (cells[index] as unknown[][]).flat()
    if (name === 'reported_cost_usd') return () => (cells[index] === '0' ? 0n : parseUsd(cells[index] as string))
    return () => cells[index]
  }
  const columns = Object.fromEntries(
    NAMES.map((name, index) => [name, { at: cell(name, index) }]),
  ) as unknown as SpanColumns
  const rows = db.selectFrom('span_log').select(['batch', sql.raw<unknown[]>(`(${SELECTED.join()})`).as('cells')])
  for await (const row of rows.where(filter).stream()) {
    cells = row.cells
    visit(row.batch, spanAt(columns, 0))
  }
}
