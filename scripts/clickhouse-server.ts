// Runs a command with CLICKHOUSE_URL set to a throwaway ClickHouse server.
// usage: tsx scripts/clickhouse-server.ts auto|docker|library|cluster COMMAND…
//   auto     the CLICKHOUSE_URL that is set, else docker where Docker runs, else library
//   docker   the official image, through Testcontainers
//   library  the ClickHouse inside chdb, which needs python3
//   cluster  two shards of that
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { ADMIN, type ClickHouseServer, startClickHouse, urlOf } from '../test/support/clickhouse.ts'
import { CLUSTER, startCluster } from '../test/support/clickhouse-cluster.ts'

interface Running {
  env: Record<string, string>
  /** Those that run from the library. */
  nodes?: ClickHouseServer[]
  remove(): Promise<unknown>
}

const IMAGE = 'clickhouse/clickhouse-server:26.7'

const KINDS: Record<string, () => Promise<Running>> = { auto, docker, library, cluster }

async function auto(): Promise<Running> {
  if (process.env.CLICKHOUSE_URL) return { env: {}, remove: async () => undefined }
  return spawnSync('docker', ['info'], { stdio: 'ignore' }).status === 0 ? docker() : library()
}

async function docker(): Promise<Running> {
  const { GenericContainer, Wait } = await import('testcontainers')
  const container = await new GenericContainer(IMAGE)
    .withEnvironment({ CLICKHOUSE_USER: ADMIN.user, CLICKHOUSE_PASSWORD: ADMIN.password })
    .withExposedPorts(8123)
    .withWaitStrategy(Wait.forHttp('/ping', 8123))
    .start()
  const origin = `http://${container.getHost()}:${container.getMappedPort(8123)}`
  return { env: { CLICKHOUSE_URL: urlOf(origin) }, remove: () => container.stop() }
}

async function library(): Promise<Running> {
  const node = await startClickHouse()
  return { env: { CLICKHOUSE_URL: urlOf(node.origin) }, nodes: [node], remove: node.remove }
}

async function cluster(): Promise<Running> {
  const { origins, nodes, remove } = await startCluster()
  // The second node, which holds none of the small tables.
  return { env: { CLICKHOUSE_URL: urlOf(origins[1] as string), CLICKHOUSE_CLUSTER: CLUSTER }, nodes, remove }
}

const [kind = '', command, ...commandArguments] = process.argv.slice(2)
const start = KINDS[kind]
if (start === undefined || command === undefined) {
  console.error(`usage: tsx scripts/clickhouse-server.ts ${Object.keys(KINDS).join('|')} COMMAND…`)
  process.exit(2)
}

// The library is not built to be a server, and has been seen to crash as one. A run that lost its server shows nothing.
const MAX_ATTEMPTS = 3

for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
  const { env, nodes = [], remove } = await start()
  try {
    const child = spawn(command, commandArguments, { stdio: 'inherit', env: { ...process.env, ...env } })
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal))
    process.exitCode = (await once(child, 'exit'))[0] ?? 1
    const crashes = nodes.flatMap((node) => node.crash() ?? [])
    if (process.exitCode === 0 || child.killed || crashes.length === 0) break
    console.error(`ClickHouse crashed during attempt ${attempt} of ${MAX_ATTEMPTS}:\n${crashes.join('\n')}`)
  } finally {
    await remove()
  }
}
