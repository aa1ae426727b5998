import { randomUUID } from 'node:crypto'
import { statfsSync } from 'node:fs'
import { open, unlink } from 'node:fs/promises'
import { join } from 'node:path'
import { type ClickHouseClient, createClient } from '@clickhouse/client'
import { Session, type StreamChunk } from 'chdb'
import { createChdbConnection } from 'chdb/connection'
import { holdDirectory } from './data-directory.ts'
import { CONNECTION_SETTINGS, type DiskSpace, type Engine, type NativeBlock, type QueryParameters } from './engine.ts'
import { Pool } from './pool.ts'

interface Connection {
  client: ClickHouseClient
  native: ReturnType<typeof createChdbConnection>['chdb']
}

type ClientConnection = NonNullable<Parameters<typeof createClient>[0]>['connection']

const READ_CONNECTIONS = 6
const WRITE_CONNECTIONS = 4
const IDLE_STREAM_SESSIONS = 2

/** By default a query spills to disk only once it has half of the machine's memory. */
const SPILLING = { max_bytes_before_external_group_by: 400_000_000, max_bytes_before_external_sort: 400_000_000 }

/** ClickHouse inside this process. One process holds a directory, and can hold only one at a time. */
export async function openEmbedded(directory: string, database: string): Promise<Engine> {
  const settings = Object.entries({ ...CONNECTION_SETTINGS, ...SPILLING })
  // The client's own `database` option is ignored here, and its settings would be re-sent with each query.
  const preamble = `SET ${settings.map(([name, value]) => `${name} = '${value}'`).join(', ')}; USE ${database}`

  const { path, session: first, release } = await holdDirectory(directory)
  try {
    first.query(`CREATE DATABASE IF NOT EXISTS ${database}`)
  } catch (error) {
    release()
    throw error
  }

  const connect = async (): Promise<Connection> => {
    const connection = createChdbConnection({ path })
    await connection.chdb.queryAsync(preamble)
    return { client: createClient({ connection: connection as unknown as ClientConnection }), native: connection.chdb }
  }
  // A connection runs one statement at a time. Two pools keep slow reports from delaying acknowledgements.
  const readers = new Pool(READ_CONNECTIONS, connect)
  const writers = new Pool(WRITE_CONNECTIONS, connect)

  // Opening a session blocks the main thread, so a few are kept. A slow download must not make another stream
  // wait, so there is no limit.
  const idleSessions: Session[] = []
  let closed = false

  // The client would hold the whole result in memory.
  async function* blocks(query: string, parameters: QueryParameters, format: string): AsyncIterable<StreamChunk> {
    const idle = idleSessions.pop()
    const session = idle ?? new Session(path)
    let reusable = false
    try {
      if (!idle) await session.queryAsync(`${preamble}; SET max_block_size = 8192`)
      yield* session.queryStreamBind(query, parameters, { format })
      reusable = !closed && idleSessions.length < IDLE_STREAM_SESSIONS
    } finally {
      if (reusable) idleSessions.push(session)
      else session.close()
    }
  }

  return {
    shared: false,
    cluster: null,

    query: <Row>(query: string, query_params?: QueryParameters): Promise<Row[]> =>
      readers.use(async ({ client }) => {
        const result = await client.query({ query, query_params, format: 'JSON' })
        return (await result.json<Row>()).data
      }),

    async *stream<Row>(query: string, parameters: QueryParameters = {}): AsyncIterable<Row[]> {
      for await (const block of blocks(query, parameters, 'JSONEachRow')) yield block.rows<Row>()
    },

    async *streamBytes(query: string, format: string): AsyncIterable<Uint8Array> {
      for await (const block of blocks(query, {}, format)) yield block.raw()
    },

    async command(query: string, query_params?: QueryParameters): Promise<void> {
      await writers.use(({ client }) => client.command({ query, query_params }))
    },

    // The client would copy the rows through a string.
    async insertTsv(table: string, columns: readonly string[], values: Buffer): Promise<void> {
      await writers.use(({ native }) => native.rawInsert({ table, columns: [...columns], values, format: 'TSV' }))
    },

    // chdb takes only text formats from memory, so the rows go through a file that has no name. A path could
    // be left behind by a crash, and would be read as a pattern.
    async insertBlock(table: string, block: NativeBlock): Promise<void> {
      if (block.rows === 0) return
      const name = join(path, `${randomUUID()}.native`)
      const file = await open(name, 'w+')
      try {
        await Promise.all([unlink(name), file.writev([block.bytes], 0)])
        const insert = `INSERT INTO ${table} FROM INFILE '/dev/fd/${file.fd}' FORMAT Native`
        const { rowsRead } = await writers.use(({ native }) => native.queryAsync(insert))
        if (rowsRead < block.rows) throw new Error(`Only ${rowsRead} of ${block.rows} rows reached ${table}`)
      } finally {
        await file.close()
      }
    },

    async diskSpace(): Promise<DiskSpace> {
      const { bavail, blocks: total, bsize } = statfsSync(path)
      return { freeBytes: bavail * bsize, totalBytes: total * bsize }
    },

    async close(): Promise<void> {
      if (closed) return
      closed = true
      const connections = [...(await readers.drain()), ...(await writers.drain())]
      for (const { client } of connections) await client.close()
      for (const session of idleSessions.splice(0)) session.close()
      release()
    },
  }
}
