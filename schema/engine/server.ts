import { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { type ClickHouseClient, ClickHouseLogLevel, type ClickHouseSettings, createClient } from '@clickhouse/client'
import { UserError } from '../../config/errors.ts'
import { clusterSettings, onCluster } from './cluster.ts'
import { CONNECTION_SETTINGS, type DiskSpace, type Engine, type NativeBlock, type QueryParameters } from './engine.ts'
import type { ServerAddress } from './server-address.ts'
import { explainFailure, isClickHouseError } from './server-errors.ts'

const STATEMENT_TIMEOUT_MS = 3_600_000
/** A server that has stopped answering must not hold up the commits behind this one for long. */
const INSERT_TIMEOUT_MS = 60_000
const OPENING_TIMEOUT_MS = 15_000

/** Otherwise a statement that fails after its first bytes were sent looks like a success. */
const BUFFERED = { wait_end_of_query: 1 } as const

const DISK_SPACE = `SELECT filesystemAvailable() AS freeBytes, filesystemCapacity() AS totalBytes`

/** A ClickHouse server over HTTP or HTTPS. `wantedCluster` counts when the warehouse is created. */
export async function openServer(address: ServerAddress, wantedCluster: string | undefined): Promise<Engine> {
  const fail = (error: unknown): never => {
    throw explainFailure(error, address)
  }
  const { cluster, settings } = await prepare(address, wantedCluster).catch((error: unknown) =>
    error instanceof UserError ? Promise.reject(error) : fail(error),
  )
  const client = connect(address, { ...CONNECTION_SETTINGS, ...settings }, STATEMENT_TIMEOUT_MS)
  const query = <Row>(sql: string, parameters?: QueryParameters): Promise<Row[]> =>
    rowsOf<Row>(client, sql, parameters).catch(fail)

  return {
    shared: true,
    cluster,
    query,

    async *stream<Row>(sql: string, query_params?: QueryParameters): AsyncIterable<Row[]> {
      try {
        const result = await client.query({ query: sql, query_params, format: 'JSONEachRow' })
        for await (const rows of result.stream<Row>()) yield rows.map((row) => row.json())
      } catch (error) {
        fail(error)
      }
    },

    async *streamBytes(sql: string, format: string): AsyncIterable<Uint8Array> {
      try {
        yield* (await client.exec({ query: `${sql} FORMAT ${format}` })).stream
      } catch (error) {
        fail(error)
      }
    },

    async command(sql: string, query_params?: QueryParameters): Promise<void> {
      for (const statement of cluster === null
        ? [sql]
        : onCluster(sql, { name: cluster, database: address.database })) {
        await client.command({ query: statement, query_params, clickhouse_settings: BUFFERED }).catch(fail)
      }
    },

    async insertTsv(table: string, columns: readonly string[], rows: Buffer): Promise<void> {
      await client
        .insert({
          table,
          columns: columns as [string, ...string[]],
          values: Readable.from([rows], { objectMode: false }),
          format: 'TabSeparated',
          abort_signal: AbortSignal.timeout(INSERT_TIMEOUT_MS),
        })
        .catch(fail)
    },

    async insertBlock(table: string, block: NativeBlock): Promise<void> {
      if (block.rows === 0) return
      try {
        const { stream } = await client.exec({
          query: `INSERT INTO ${table} FORMAT Native`,
          values: Readable.from([block.bytes], { objectMode: false }),
          clickhouse_settings: BUFFERED,
          abort_signal: AbortSignal.timeout(INSERT_TIMEOUT_MS),
        })
        await finished(stream.resume())
      } catch (error) {
        fail(error)
      }
    },

    async diskSpace(): Promise<DiskSpace> {
      const [space] = await query<DiskSpace>(
        cluster === null
          ? DISK_SPACE
          : `SELECT free_space AS freeBytes, total_space AS totalBytes FROM clusterAllReplicas('${cluster}', system.disks)
             WHERE name = 'default' ORDER BY free_space LIMIT 1`,
      )
      return space as DiskSpace
    },

    close: (): Promise<void> => client.close(),
  }
}

function connect({ origin, ...account }: ServerAddress, settings: object, timeoutMs: number): ClickHouseClient {
  return createClient({
    url: origin,
    ...account,
    application: 'spanledger',
    clickhouse_settings: settings as ClickHouseSettings,
    request_timeout: timeoutMs,
    max_open_connections: 64,
    keep_alive: { eagerly_destroy_stale_sockets: true },
    use_multipart_params_auto: true,
    log: { level: ClickHouseLogLevel.OFF },
  })
}

async function rowsOf<Row>(client: ClickHouseClient, query: string, query_params?: QueryParameters): Promise<Row[]> {
  const result = await client.query({ query, query_params, format: 'JSON', clickhouse_settings: BUFFERED })
  return (await result.json<Row>()).data
}

/** Creates the database if it is missing, and finds out which cluster it is on. */
async function prepare(
  address: ServerAddress,
  wanted: string | undefined,
): Promise<{ cluster: string | null; settings: object }> {
  const { database, origin, username } = address
  const client = connect({ ...address, database: 'system' }, {}, OPENING_TIMEOUT_MS)
  try {
    const [existing] = await rowsOf<{ engine_full: string }>(
      client,
      `SELECT engine_full FROM system.tables WHERE database = '${database}' AND name = 'migrations'`,
    )
    const cluster = (existing ? /^Distributed\('([^']+)'/.exec(existing.engine_full)?.[1] : wanted) ?? null
    const settings = cluster === null ? {} : clusterSettings(await replicasPerShard(client, cluster, origin))
    const [found] = existing
      ? [existing]
      : await rowsOf(client, `SELECT 1 FROM system.databases WHERE name = '${database}'`)
    const create = `CREATE DATABASE IF NOT EXISTS ${database}${cluster === null ? '' : ` ON CLUSTER '${cluster}'`}`
    if (found) return { cluster, settings }
    await client.command({ query: create, clickhouse_settings: BUFFERED }).catch((error: unknown) => {
      if (!isClickHouseError(error, 'ACCESS_DENIED', 'READONLY')) throw error
      throw new UserError(
        `The user "${username}" sees no database ${database} at ${origin}, and may not create it. ` +
          `Have an administrator run: ${create}; GRANT ALL ON ${database}.* TO ${username}`,
      )
    })
    return { cluster, settings }
  } finally {
    await client.close()
  }
}

async function replicasPerShard(client: ClickHouseClient, cluster: string, origin: string): Promise<number> {
  const shards = await rowsOf<{ replicas: number; replicates: number }>(
    client,
    `SELECT toUInt32(count()) AS replicas, min(internal_replication) AS replicates
     FROM system.clusters WHERE cluster = '${cluster}' GROUP BY shard_num`,
  )
  const replicas = shards[0]?.replicas
  if (replicas === undefined) {
    throw new UserError(`ClickHouse at ${origin} knows no cluster "${cluster}". SHOW CLUSTERS lists those it does.`)
  }
  if (shards.some((shard) => shard.replicas !== replicas || (replicas > 1 && !shard.replicates))) {
    throw new UserError(
      `Every shard of the cluster "${cluster}" needs the same number of replicas, and internal_replication set to true.`,
    )
  }
  return replicas
}
