import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { expect, test, vi } from 'vitest'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { launch, run, scratchPath, serve } from '../operations/processes.ts'
import { freePort } from '../support/ports.ts'
import { ask, bearer, call, exportCall, exportHead, stall } from './support.ts'

const folder = scratchPath('served')
const data = ['--data', folder]

async function serveData(...args: string[]) {
  const served = await serve(...data, ...args)
  return { ...served, grpcUrl: /over gRPC to (\S+)/.exec(served.output.stderr)?.[1] }
}

/** A port that something else already holds is just as taken. */
async function take(port: number) {
  const holder = createServer().listen(port, '127.0.0.1').unref()
  await once(holder, 'listening').catch(() => {})
  return { port: String(holder.address()?.port ?? port), release: () => holder.close() }
}

test('a gRPC port that was asked for must be free', async () => {
  const taken = await take(0)
  const { code, stderr } = await run(['serve', ...data, '--port', '0', '--grpc-port', taken.port])
  expect(code).toBe(1)
  expect(stderr).toContain(
    `error: Cannot listen for OTLP/gRPC on 127.0.0.1:${taken.port}: another program is using that port. ` +
      'Choose another with --grpc-port.\n',
  )
})

test('the usual one need not be; SIGTERM answers what is under way, and cuts what stalls', async () => {
  const usual = await take(4317)
  const { url, grpcUrl, output, child, ended } = await serveData('--port', String(await freePort()))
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
  const key = (await run(['keys', 'create', 'collector', '--role', 'ingest', ...data])).stdout.trim()
  const { url, grpcUrl, child, ended } = await serveData('--host', '0.0.0.0')
  expect(statSync(join(folder, 'server.json')).mode & 0o777).toBe(0o600)
  expect((await exportCall(new OTLPTraceExporter({ url: grpcUrl }), 'acme')).error?.code).toBe(16)

  const piped = launch(['sql', '--format', 'csv', ...data])
  piped.child.stdin.end('-- spans\nSELECT count() AS "2", 1 AS "1" FROM span_log;\n')
  const [local, remote] = await Promise.all([piped.ended, run(['keys', 'list', '--url', url], { SPANLEDGER_KEY: key })])
  expect(local.stdout).toBe('2,1\n1,1\n')
  expect(remote).toMatchObject({ code: 1, stderr: 'error: The key "collector" may not do this. Use an admin key.\n' })

  expect(await run(['keys', 'revoke', 'collector', ...data])).toMatchObject({ code: 0 })
  for (const headers of [{}, bearer(key)]) expect((await ask(`${url}/api/v1/cost`, headers)).status).toBe(401)
  child.kill('SIGTERM')
  expect(await ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining(key) })
})
