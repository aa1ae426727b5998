import { Readable } from 'node:stream'
import { type Expression, type SqlBool, sql } from 'kysely'
import type { Warehouse } from '../../schema/warehouse.ts'
import { Batch } from './batch.ts'
import { SPAN_FIELDS } from './span-row.ts'

/** Where some of a trace's spans are. */
export interface LogPlace {
  batch: number
  key: number
}

const PLACES_PER_QUERY = 20_000

export async function readBatches(warehouse: Warehouse, ids: readonly number[]): Promise<Batch[]> {
  return ids.length === 0 ? [] : readLog(warehouse, sql`batch IN (${sql.raw(ids.join())})`)
}

/** Just the spans at these places. */
export async function readPlaces(warehouse: Warehouse, places: readonly LogPlace[]): Promise<Batch[]> {
  const found: Batch[][] = []
  for (let start = 0; start < places.length; start += PLACES_PER_QUERY) {
    const chunk = places.slice(start, start + PLACES_PER_QUERY)
    const batches = [...new Set(chunk.map(({ batch }) => batch))].join()
    const pairs = chunk.map(({ batch, key }) => `(${batch},${key})`).join()
    // The list of batches alone is what lets ClickHouse skip partitions.
    found.push(
      await readLog(warehouse, sql`batch IN (${sql.raw(batches)}) AND (batch, trace_key) IN (${sql.raw(pairs)})`),
    )
  }
  return found.flat()
}

async function readLog({ db, engine }: Warehouse, filter: Expression<SqlBool>): Promise<Batch[]> {
  // In the receiver's order, so that V8 sees one shape of block.
  const columns = [...Object.keys(SPAN_FIELDS), 'batch'].map((name) => sql.ref(name).as(name))
  const query = db.selectFrom('span_log').select(columns).where(filter).compile()
  // Not `buffer` of stream/consumers, which copies everything twice more on its way through a Blob.
  return Batch.allIn(Buffer.concat(await Readable.from(engine.streamBytes(query.sql, 'Native')).toArray()))
}
