import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll } from 'vitest'
import { packagePath } from '../../config/package.ts'
import { kill } from '../support/clickhouse.ts'
import { exportRequest, until } from './traffic.ts'

export const BIN = packagePath('dist', 'cli', 'bin.cjs')
const scratch = mkdtempSync(join(tmpdir(), 'spanledger-operations-'))
const children: ChildProcess[] = []

afterAll(async () => {
  await Promise.all(children.map((child) => kill(child)))
  rmSync(scratch, { recursive: true, force: true })
})

export const scratchPath = (name: string): string => join(scratch, name)

/** Starts the built program. */
export function launch(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, TMPDIR: scratch, ...env } })
  children.push(child)
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (text) => {
      output[name] += text
    })
  }
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) }
}

export const run = (args: string[], env?: Record<string, string>) => launch(args, env).ended

export async function serve(...args: string[]) {
  const launched = launch(['serve', '--port', '0', ...args])
  const address = () => /spanledger is at (\S+)/.exec(launched.output.stderr)?.[1]
  await until(() => {
    if (launched.child.exitCode !== null) throw new Error(launched.output.stderr)
    return address()
  })
  const url = address() as string
  const get = async (path: string) => {
    const response = await fetch(`${url}/api/v1${path}`)
    if (!response.ok) throw new Error(await response.text())
    return response.json()
  }
  return {
    ...launched,
    url,
    get,
    /** The status of the answer; 0 for none. */
    async send(body: Uint8Array): Promise<number> {
      const response = await fetch(`${url}/v1/traces`, exportRequest(body)).catch(() => null)
      await response?.arrayBuffer().catch(() => null)
      return response?.status ?? 0
    },
    async settledReport() {
      await until(async () => (await get('/status').catch(() => null))?.pending_spans === 0, 600_000)
      return get('/cost?period=all&by=tenant')
    },
  }
}

export type Served = Awaited<ReturnType<typeof serve>>

/** Sends as exporters do: several at once, and each body again until it is acknowledged. Empties `unsent`. */
export async function deliver(
  unsent: Uint8Array[],
  send: (body: Uint8Array) => Promise<number>,
  { senders = 4, goOn = (): boolean => true } = {},
): Promise<void> {
  const sender = async () => {
    while (unsent.length > 0 && goOn()) {
      const body = unsent.shift() as Uint8Array
      if ((await send(body)) === 200) continue
      unsent.unshift(body)
      await sleep(50)
    }
  }
  await Promise.all(Array.from({ length: senders }, sender))
}
