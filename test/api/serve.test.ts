import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { afterAll, expect, test, vi } from 'vitest'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { ask, bearer, call, exportCall, exportHead, stall } from './support.ts'

const folder = mkdtempSync(join(tmpdir(), 'spanledger-serve-'))
const data = ['--data', folder]
const started: ReturnType<typeof start>[] = []
afterAll(async () => {
  for (const { child } of started) child.kill('SIGKILL')
  await Promise.all(started.map(({ ended }) => ended))
  rmSync(folder, { recursive: true })
})

function start(args: string[], input = '', env = {}) {
  const child = spawn(process.execPath, ['--import', 'tsx', 'cli/main.ts', ...args], {
    env: { ...process.env, ...env },
  })
  child.stdin.end(input)
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (chunk) => {
      output[name] += chunk
    })
  }
  const run = { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) }
  started.push(run)
  return run
}

async function serve(...args: string[]) {
  const run = start(['serve', ...data, ...args])
  await vi.waitFor(() => expect(run.output.stderr).toContain('Send OTLP'), 60_000)
  const [url = '', , grpcUrl] = run.output.stderr.match(/http:\/\/[\d.:]+/g) ?? []
  return { ...run, url, grpcUrl }
}

/** A port that something else already holds is just as taken. */
async function take(port: number) {
  const holder = createServer().listen(port, '127.0.0.1').unref()
  await once(holder, 'listening').catch(() => {})
  return { port: String(holder.address()?.port ?? port), release: () => holder.close() }
}

test('a gRPC port that was asked for must be free', async () => {
  const taken = await take(0)
  const { code, stderr } = await start(['serve', ...data, '--port', '0', '--grpc-port', taken.port]).ended
  expect(code).toBe(1)
  expect(stderr).toContain(
    `error: Cannot listen for OTLP/gRPC on 127.0.0.1:${taken.port}: another program is using that port. ` +
      'Choose another with --grpc-port.\n',
  )
})

test('the usual one need not be; SIGTERM answers what is under way, and cuts what stalls', async () => {
  const [usual, free] = [await take(4317), await take(0)]
  free.release()
  const { url, grpcUrl, output, child, ended } = await serve('--port', free.port)
  usual.release()
  expect([grpcUrl, output.stderr]).toEqual([undefined, expect.stringMatching(/4317.*Carrying on without gRPC/)])

  const body = encodeProtobuf([call('last', { 'tenant.id': 'acme' })])
  const underWay = await stall(url, exportHead(body.length), body.subarray(0, 10))
  await Promise.all([stall(url), stall(url, 'GET / HT'), stall(url, exportHead(100))])
  await ask(`${url}/healthz`)
  child.kill('SIGTERM')
  await vi.waitFor(() => expect(ask(`${url}/healthz`)).rejects.toThrow('ECONNREFUSED'), 4_000)
  underWay.socket.write(body.subarray(10))
  expect(await underWay.answer).toMatch(/^HTTP\/1.1 200.*Connection: close/s)
  expect(await Promise.race([ended, sleep(15_000, 'hung', { ref: false })])).toMatchObject({ code: 0 })
  expect(existsSync(join(folder, 'server.json'))).toBe(false)
})

test("with a key it listens everywhere, and the directory's own commands need none", async () => {
  const key = (await start(['keys', 'create', 'collector', '--role', 'ingest', ...data]).ended).stdout.trim()
  const { url, grpcUrl, child, ended } = await serve('--port', '0', '--host', '0.0.0.0')
  expect(statSync(join(folder, 'server.json')).mode & 0o777).toBe(0o600)
  expect((await exportCall(new OTLPTraceExporter({ url: grpcUrl }), 'acme')).error?.code).toBe(16)

  const [local, remote] = await Promise.all([
    start(['sql', '--format', 'csv', ...data], '-- spans\nSELECT count() AS "2", 1 AS "1" FROM span_log;\n').ended,
    start(['keys', 'list', '--url', url], '', { SPANLEDGER_KEY: key }).ended,
  ])
  expect(local.stdout).toBe('2,1\n1,1\n')
  expect(remote).toMatchObject({ code: 1, stderr: 'error: The key "collector" may not do this. Use an admin key.\n' })

  expect(await start(['keys', 'revoke', 'collector', ...data]).ended).toMatchObject({ code: 0 })
  for (const headers of [{}, bearer(key)]) expect((await ask(`${url}/api/v1/cost`, headers)).status).toBe(401)
  child.kill('SIGTERM')
  expect(await ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining(key) })
})
