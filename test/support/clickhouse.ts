import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { packagePath } from '../../config/package.ts'
import { freePort } from './ports.ts'

/** The password needs encoding in a URL, so that every test covers that. */
export const ADMIN = { user: 'ledger', password: 'p@ss/w#rd' }
/** May use the database `granted`, if someone else creates it. */
export const LIMITED = { user: 'limited', password: 'limited-secret' }

const USERS = `<clickhouse>
  <profiles><default/></profiles><quotas><default/></quotas>
  <users>
    <default><password/></default>
    <${ADMIN.user}><password>${ADMIN.password}</password></${ADMIN.user}>
    <${LIMITED.user}>
      <password>${LIMITED.password}</password>
      <grants>
        <query>GRANT ALL ON granted.*</query>
        <query>GRANT TABLE ENGINE ON MergeTree, TABLE ENGINE ON ReplacingMergeTree</query>
        <query>REVOKE CREATE DATABASE ON granted.*</query>
      </grants>
    </${LIMITED.user}>
  </users>
</clickhouse>`

export function urlOf(origin: string, database = '', { user, password } = ADMIN): string {
  return `${origin.replace('//', `//${user}:${encodeURIComponent(password)}@`)}/${database}`
}

export async function kill(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return
  child.kill(signal)
  await once(child, 'exit')
}

/** A real ClickHouse server on loopback, from the library that chdb installs. It needs python3. */
export async function startClickHouse({ config = '', tcpPort = 0 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'spanledger-clickhouse-'))
  const crashLog = join(folder, 'crash.log')
  const httpPort = await freePort()
  const origin = `http://127.0.0.1:${httpPort}`
  writeFileSync(join(folder, 'users.xml'), USERS)
  writeFileSync(
    join(folder, 'config.xml'),
    `<clickhouse><users_config>${join(folder, 'users.xml')}</users_config>${config}</clickhouse>`,
  )
  const command = [
    packagePath('scripts', 'clickhouse-server.py'),
    createRequire(import.meta.url)('chdb/libchdb').libchdbPath(),
    `--path=${join(folder, 'data')}`,
    `--config-file=${join(folder, 'config.xml')}`,
    `--http_port=${httpPort}`,
    `--tcp_port=${tcpPort || (await freePort())}`,
    '--listen_host=127.0.0.1',
    `--logger.log=${crashLog}`,
    '--log-level=fatal',
  ]
  let child: ChildProcess

  const server = {
    origin,
    /** Runs a statement as an administrator, and returns its TSV. */
    async sql(statement: string): Promise<string> {
      const response = await fetch(origin, { method: 'POST', body: statement })
      if (!response.ok) throw new Error(await response.text())
      return (await response.text()).trim()
    },
    async start(): Promise<void> {
      child = spawn('python3', command, { stdio: ['pipe', 'ignore', 'inherit'] })
      await once(child, 'spawn')
      while ((await server.sql('SELECT 1').catch(() => '')) !== '1') {
        if (child.exitCode !== null || child.signalCode !== null) throw new Error('ClickHouse did not start')
        await sleep(50)
      }
    },
    /** What it logged as it ended by itself; `null` while it runs. */
    crash(): string | null {
      if (child.exitCode === null && child.signalCode === null) return null
      return existsSync(crashLog) ? readFileSync(crashLog, 'utf8') : ''
    },
    kill: () => kill(child),
    async remove(): Promise<void> {
      await server.kill()
      rmSync(folder, { recursive: true, force: true })
    },
  }
  await server.start()
  return server
}

export type ClickHouseServer = Awaited<ReturnType<typeof startClickHouse>>
