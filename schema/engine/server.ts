import { Readable } from 'node:stream'
import { ClickHouseLogLevel, createClient } from '@clickhouse/client'
import { CONNECTION_SETTINGS, type Engine, type QueryParameters } from './engine.ts'

/** A ClickHouse server over HTTP or HTTPS. The URL carries the user and password. */
export async function openServer(url: URL, database: string): Promise<Engine> {
  const options = {
    url: url.origin,
    username: decodeURIComponent(url.username) || 'default',
    password: decodeURIComponent(url.password),
    clickhouse_settings: CONNECTION_SETTINGS,
    request_timeout: 600_000,
    log: { level: ClickHouseLogLevel.OFF },
  }
  const bootstrap = createClient(options)
  await bootstrap.command({ query: `CREATE DATABASE IF NOT EXISTS ${database}` }).finally(() => bootstrap.close())
  const client = createClient({ ...options, database })

  return {
    shared: true,

    async query<Row>(query: string, query_params?: QueryParameters): Promise<Row[]> {
      const result = await client.query({ query, query_params, format: 'JSON' })
      return (await result.json<Row>()).data
    },

    async *stream<Row>(query: string, query_params?: QueryParameters): AsyncIterable<Row[]> {
      const result = await client.query({ query, query_params, format: 'JSONEachRow' })
      for await (const rows of result.stream<Row>()) yield rows.map((row) => row.json())
    },

    async command(query: string, query_params?: QueryParameters): Promise<void> {
      await client.command({ query, query_params })
    },

    async insertTsv(table: string, columns: readonly string[], rows: Buffer): Promise<void> {
      await client.insert({
        table,
        columns: columns as [string, ...string[]],
        values: Readable.from([rows], { objectMode: false }),
        format: 'TabSeparated',
      })
    },

    close: (): Promise<void> => client.close(),
  }
}
