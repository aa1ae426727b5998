import { UserError } from '../../config/errors.ts'
import { VERSION } from '../../config/package.ts'
import { isoTime, MINUTE_MS } from '../calendar.ts'
import type { Engine, NativeBlock } from '../engine/engine.ts'
import { takeLease } from '../lease.ts'
import { migrationNames } from '../migrate.ts'
import { joinBlocks } from '../native/block.ts'
import { blocksFromBuffers } from '../native/from-buffers.ts'
import { readMark, readState } from '../state.ts'
import type { Warehouse } from '../warehouse.ts'
import { END_OF_ARCHIVE, FORMAT, MANIFEST, type Manifest, type Piece, packEntry } from './archive.ts'
import { type StoredTable, storedTables } from './stored-tables.ts'

const PIECE_BYTES = 16 * 2 ** 20
const MAX_PASSES = 20
/** The queue forgets a finished batch after an hour. */
const QUEUE_WATCH_MS = 10 * MINUTE_MS

/** After the day pointers and the rollups that they pick, and in this order: each refers only to later ones. */
const FLOW_TABLES = ['step_rows', 'price_cards', 'trace_index', 'span_log']

/**
 * The bytes of a backup of everything that was acknowledged before it began. Ingest and settling go on meanwhile:
 * tables are read against the order in which they are written, and a restore settles again each batch that was
 * in the queue at any time during the copy.
 */
export async function* backUp(warehouse: Warehouse): AsyncGenerator<Buffer> {
  const { engine } = warehouse
  // It keeps the worker from deleting what is yet to be copied.
  const lease = await takeLease(engine, 'backup')
  if (lease === null) throw new UserError('Another backup is running. Try again when it has ended.', 'conflict')
  try {
    const created_at = isoTime(Date.now())
    const copier = await Copier.begin(engine)
    const { restoring, ...state } = await readState<string>(warehouse)
    if (restoring) throw new UserError('A restore into this warehouse has not finished.', 'conflict')

    const tables = await storedTables(engine)
    const named = (name: string): StoredTable => tables.find((table) => table.name === name) as StoredTable
    const flow = [named('day_pointers'), ...tables.filter(({ rollup }) => rollup), ...FLOW_TABLES.map(named)]
    yield* copier.copyTogether(tables.filter((table) => !flow.includes(table)))
    for (const table of flow) yield* copier.copy(table)

    const manifest: Manifest = {
      format: FORMAT,
      release: VERSION,
      migrations: migrationNames(),
      created_at,
      state: { ...(state as Record<string, string>), epoch: String(await readMark(warehouse, 'epoch')) },
      unsettled: await copier.unsettled(),
      tables: [...copier.copied.values()],
    }
    if (!lease.unbroken) throw new UserError('The backup lost touch with ClickHouse for a while. Run it again.')
    yield (await packEntry(MANIFEST, Buffer.from(JSON.stringify(manifest)))).bytes
    yield END_OF_ARCHIVE
  } finally {
    await lease.release()
  }
}

class Copier {
  readonly copied = new Map<string, Manifest['tables'][number]>()
  readonly #engine: Engine
  /** Epoch seconds, by ClickHouse's clock. */
  readonly #began: number
  readonly #spansByBatch = new Map<number, number>()
  #watchedAt = Date.now()
  #pieces = 0

  private constructor(engine: Engine, began: number) {
    this.#engine = engine
    this.#began = began
  }

  static async begin(engine: Engine): Promise<Copier> {
    const [clock] = await engine.query<{ now: number }>('SELECT toUnixTimestamp(now()) AS now')
    const copier = new Copier(engine, clock?.now as number)
    await copier.unsettled()
    return copier
  }

  async *copy(table: StoredTable): AsyncGenerator<Buffer> {
    const pieces: Piece[] = []
    this.copied.set(table.name, { name: table.name, columns: table.columns.map(({ name }) => name), pieces })
    const pack = async ({ rows, bytes: content }: NativeBlock): Promise<Buffer> => {
      const name = `${table.name}.${++this.#pieces}.native.gz`
      const { bytes, sha256 } = await packEntry(name, content)
      pieces.push({ name, rows, sha256 })
      return bytes
    }
    const contents = inPieces(blocksOf(this.#engine, table))
    try {
      for (let next = await contents.next(); !next.done; ) {
        // One piece is compressed while the next is read.
        const [packed, following] = await Promise.all([pack(next.value), contents.next()])
        yield packed
        next = following
        if (Date.now() - this.#watchedAt > QUEUE_WATCH_MS) await this.unsettled()
      }
    } finally {
      await contents.return(undefined)
    }
  }

  /** For small tables, such as a statement and its lines: copies again those that change, until none does. */
  async *copyTogether(tables: readonly StoredTable[]): AsyncGenerator<Buffer> {
    const copiedAs = new Map<StoredTable, string>()
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      let changed = false
      for (const table of tables) {
        const [print] = await this.#engine.query<{ hash: string }>(
          `SELECT toString(sum(cityHash64(toString(tuple(${listed(table)}))))) AS hash FROM ${source(table)}`,
        )
        const hash = print?.hash as string
        if (hash === copiedAs.get(table)) continue
        changed = true
        copiedAs.set(table, hash)
        yield* this.copy(table)
      }
      if (!changed) return
    }
    throw new UserError('Statements, bills or alerts kept changing during the backup. Run it again.', 'conflict')
  }

  async unsettled(): Promise<Manifest['unsettled']> {
    this.#watchedAt = Date.now()
    const tickets = await this.#engine.query<Manifest['unsettled'][number]>(
      `SELECT batch, spans FROM batch_queue GROUP BY ticket, batch, spans
       HAVING max(done) = 0 OR max(written_at) >= ${this.#began}`,
    )
    for (const { batch, spans } of tickets) this.#spansByBatch.set(batch, spans)
    return [...this.#spansByBatch].map(([batch, spans]) => ({ batch, spans }))
  }
}

function listed({ columns }: StoredTable): string {
  return columns.map(({ name }) => `"${name}"`).join()
}

/** Which of two rows is the later may depend on the order of their inserts, which a copy loses. */
function source({ name, replacing }: StoredTable): string {
  return replacing ? `${name} FINAL` : name
}

/** FINAL takes about 10 MB for each part that it reads, so a whole history at once would take gigabytes. */
async function* blocksOf(engine: Engine, table: StoredTable): AsyncGenerator<NativeBlock> {
  const partitions = table.replacing
    ? await engine.query<{ id: string }>(`SELECT DISTINCT _partition_id AS id FROM ${table.name} ORDER BY id`)
    : null
  for (const filter of partitions?.map(({ id }) => `_partition_id = '${id}'`) ?? ['1']) {
    const query = `SELECT ${listed(table)} FROM ${source(table)} WHERE ${filter} SETTINGS max_threads = 1, max_block_size = 8192`
    yield* blocksFromBuffers(engine.streamBytes(query, 'Buffers'), table.columns)
  }
}

async function* inPieces(blocks: AsyncIterable<NativeBlock>): AsyncGenerator<NativeBlock> {
  const held: NativeBlock[] = []
  let size = 0
  for await (const block of blocks) {
    held.push(block)
    size += block.bytes.length
    if (size < PIECE_BYTES) continue
    yield joinBlocks(held.splice(0))
    size = 0
  }
  if (size > 0) yield joinBlocks(held)
}
