import { type SqlBool, sql } from 'kysely'
import { LRUCache } from 'lru-cache'
import { log } from '../../config/log.ts'
import { blockOf, type Fields, label, wide } from '../../schema/native/block.ts'
import type { Tables } from '../../schema/tables.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { KeyFilter } from './key-filter.ts'

export type IndexEntry = Tables['trace_index']

const ENTRY_FIELDS: Fields<IndexEntry> = {
  key: wide((entry) => entry.key),
  relation: label((entry) => entry.relation),
  target: wide((entry) => entry.target),
}

const RECENT_KEYS = 50_000
const KEYS_PER_QUERY = 20_000
/** Below this many keys at once, asking ClickHouse is quicker than loading the filter. */
const FILTER_WORTH_KEYS = 256
const MIN_FILTER_KEYS = 8_000_000
/** A key has 53 bits, so it is exact as a double. */
const ALL_KEYS = 'SELECT toFloat64(key) FROM trace_index'
const KEY_BYTES = 8

/**
 * The `trace_index` table, as its only writer sees it. Nearly every key is either new, which a filter of all keys
 * tells, or recent, so a lookup seldom reaches ClickHouse however long the history.
 */
export class TraceIndex {
  readonly #warehouse: Warehouse
  readonly #recent = new LRUCache<number, IndexEntry[]>({ max: RECENT_KEYS })
  #filter: KeyFilter | null = null
  #nextFilter: KeyFilter | null = null
  #loading: Promise<void> | null = null
  #storing: Promise<void> | null = null
  #closed = false

  constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
  }

  /** Adds to `found` the entries of each key that it lacks, an empty list included. */
  async lookup(keys: Iterable<number>, found: Map<number, IndexEntry[]>): Promise<void> {
    const unknown: number[] = []
    for (const key of keys) {
      if (found.has(key)) continue
      const isNew = this.#filter !== null && !this.#filter.mayHave(key)
      const recent = isNew ? undefined : this.#recent.get(key)
      const entries = recent ?? []
      found.set(key, entries)
      if (recent === undefined) this.#recent.set(key, entries)
      if (recent === undefined && !isNew) unknown.push(key)
    }
    if (this.#filter === null ? unknown.length > FILTER_WORTH_KEYS : this.#filter.outgrown) await this.#renewFilter()

    // The round before may still be storing entries of a key that is no longer among the recent.
    if (unknown.length > 0) await this.#storing
    for (let start = 0; start < unknown.length; start += KEYS_PER_QUERY) {
      const entries = await this.#warehouse.db
        .selectFrom('trace_index')
        .selectAll()
        .distinct()
        .where(sql<SqlBool>`key IN (${sql.raw(unknown.slice(start, start + KEYS_PER_QUERY).join())})`)
        .execute()
      for (const entry of entries) found.get(entry.key)?.push(entry)
    }
  }

  /** Stores entries that the caller has already put in the lists that `lookup` gave it. */
  async store(entries: readonly IndexEntry[]): Promise<void> {
    for (const { key } of entries) {
      this.#filter?.add(key)
      this.#nextFilter?.add(key)
    }
    this.#storing = this.#warehouse.engine.insertBlock('trace_index', blockOf(ENTRY_FIELDS, entries))
    await this.#storing
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.#loading
    this.#filter = null
    this.#recent.clear()
  }

  /** Starts loading a filter, and leaves it to finish in the background. */
  async #renewFilter(): Promise<void> {
    if (this.#loading !== null) return
    // Keys on their way to the table would be neither read from it nor added as they are stored.
    await this.#storing
    const { db } = this.#warehouse
    const { count } = await db
      .selectFrom('trace_index')
      .select(sql<number>`count()`.as('count'))
      .executeTakeFirstOrThrow()
    const filter = new KeyFilter(Math.max(MIN_FILTER_KEYS, 2 * count))
    this.#nextFilter = filter
    this.#loading = this.#fill(filter)
      .catch((error: unknown) => log.warn({ err: error }, 'could not load the filter of trace keys'))
      .finally(() => {
        this.#nextFilter = null
        this.#loading = null
      })
  }

  async #fill(filter: KeyFilter): Promise<void> {
    let cutKey = Buffer.alloc(0)
    for await (const piece of this.#warehouse.engine.streamBytes(ALL_KEYS, 'RowBinary')) {
      if (this.#closed) return
      const bytes = Buffer.concat([cutKey, piece])
      const end = bytes.length - (bytes.length % KEY_BYTES)
      for (let at = 0; at < end; at += KEY_BYTES) filter.add(bytes.readDoubleLE(at))
      cutKey = bytes.subarray(end)
    }
    this.#filter = filter
  }
}
