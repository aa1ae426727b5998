import { mkdirSync } from 'node:fs'
import { type ClickHouseClient, createClient } from '@clickhouse/client'
import { Session } from 'chdb'
import { createChdbConnection } from 'chdb/connection'
import { messageOf, UserError } from '../../config/errors.ts'
import { CONNECTION_SETTINGS, type Engine, type QueryParameters } from './engine.ts'
import { Pool } from './pool.ts'

interface Connection {
  client: ClickHouseClient
  native: ReturnType<typeof createChdbConnection>['chdb']
}

type ClientConnection = NonNullable<Parameters<typeof createClient>[0]>['connection']

const READ_CONNECTIONS = 6
const WRITE_CONNECTIONS = 4

/** ClickHouse inside this process. One process holds a directory, and can hold only one at a time. */
export function openEmbedded(path: string, database: string): Engine {
  const assignments = Object.entries(CONNECTION_SETTINGS).map(([name, value]) => `${name} = '${value}'`)
  // The client's own `database` option is ignored here, and its settings would be re-sent with each query.
  const preamble = `SET ${assignments.join(', ')}; USE ${database}`

  const holder = holdDirectory(path)
  holder.query(`CREATE DATABASE IF NOT EXISTS ${database}`)

  const connect = async (): Promise<Connection> => {
    const connection = createChdbConnection({ path })
    await connection.chdb.queryAsync(preamble)
    return { client: createClient({ connection: connection as unknown as ClientConnection }), native: connection.chdb }
  }
  // A connection runs one statement at a time. Two pools keep slow reports from delaying acknowledgements.
  const readers = new Pool(READ_CONNECTIONS, connect)
  const writers = new Pool(WRITE_CONNECTIONS, connect)

  return {
    shared: false,

    query: <Row>(query: string, query_params?: QueryParameters): Promise<Row[]> =>
      readers.use(async ({ client }) => {
        const result = await client.query({ query, query_params, format: 'JSON' })
        return (await result.json<Row>()).data
      }),

    // The client would hold the whole result in memory.
    async *stream<Row>(query: string, parameters: QueryParameters = {}): AsyncIterable<Row[]> {
      const session = new Session(path)
      try {
        session.query(`${preamble}; SET max_block_size = 8192`)
        for await (const block of session.queryStreamBind(query, parameters)) yield block.rows<Row>()
      } finally {
        session.close()
      }
    },

    async command(query: string, query_params?: QueryParameters): Promise<void> {
      await writers.use(({ client }) => client.command({ query, query_params }))
    },

    // The client would copy the rows through a string.
    async insertTsv(table: string, columns: readonly string[], values: Buffer): Promise<void> {
      await writers.use(({ native }) => native.rawInsert({ table, columns: [...columns], values, format: 'TSV' }))
    },

    async close(): Promise<void> {
      const connections = [...(await readers.drain()), ...(await writers.drain())]
      for (const { client } of connections) await client.close()
      holder.close()
    },
  }
}

function holdDirectory(path: string): Session {
  try {
    mkdirSync(path, { recursive: true })
    return new Session(path)
  } catch (error) {
    throw new UserError(`Cannot open the data directory ${path}: ${messageOf(error)}`, 'unavailable')
  }
}
