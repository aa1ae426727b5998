import { type Expression, type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import type { Span } from '../span.ts'
import { readSpanRow, SPAN_SELECTION } from './span-row.ts'

/** Where some of a trace's spans are. */
export interface LogPlace {
  batch: number
  key: number
}

const PLACES_PER_QUERY = 20_000

type Visit = (batch: number, span: Span) => void

export async function readBatches(db: Database, batches: readonly number[], visit: Visit): Promise<void> {
  if (batches.length > 0) await readSpans(db, sql`batch IN (${sql.raw(batches.join())})`, visit)
}

export async function readPlaces(db: Database, places: readonly LogPlace[], visit: Visit): Promise<void> {
  for (let start = 0; start < places.length; start += PLACES_PER_QUERY) {
    const chunk = places.slice(start, start + PLACES_PER_QUERY)
    const batches = [...new Set(chunk.map(({ batch }) => batch))].join()
    const pairs = chunk.map(({ batch, key }) => `(${batch},${key})`).join()
    // The list of batches alone is what lets ClickHouse skip partitions.
    await readSpans(db, sql`batch IN (${sql.raw(batches)}) AND (batch, trace_key) IN (${sql.raw(pairs)})`, visit)
  }
}

async function readSpans(db: Database, filter: Expression<SqlBool>, visit: Visit): Promise<void> {
  for await (const row of db.selectFrom('span_log').select('batch').select(SPAN_SELECTION).where(filter).stream()) {
    visit(row.batch, readSpanRow(row))
  }
}
