import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { encodeProtobuf, type SpanSpec } from '../../demo/otlp.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { deliver, type Served, scratchPath, serve } from '../operations/processes.ts'
import { call, exportRequest, traffic, until } from '../operations/traffic.ts'
import { kill } from '../support/clickhouse.ts'

const MANY = Number(process.env.MANY ?? 1_000_000)
const MIB = 2 ** 20
/** After this long an exporter gives up on a request. */
const EXPORTER_TIMEOUT_MS = 10_000

/** Linux only; elsewhere 0. */
function peakMib({ child }: Served): number {
  if (process.platform !== 'linux') return 0
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024)
}

/** The longest that `probe` took, asked again and again while the work lasted. */
async function slowestDuring(work: Promise<unknown>, probe: () => Promise<unknown>): Promise<number> {
  let [ended, slowest] = [false, 0]
  const working = work.finally(() => (ended = true))
  while (!ended) {
    const began = Date.now()
    await probe()
    slowest = Math.max(slowest, Date.now() - began)
    await Promise.race([sleep(250), working])
  }
  await working
  return slowest
}

const id = (index: number, length = 16): string => (index + 1).toString(16).padStart(length, '0')
const traceId = id(0, 32)
const child = (index: number, parent: number): SpanSpec => ({
  traceId,
  spanId: id(index),
  parentId: id(parent),
  name: 'step',
})
const root = { traceId, spanId: id(0), attributes: { tenant_id: 'acme' } }

const SHAPES: Record<string, { spans: number; calls: number; span(index: number): SpanSpec }> = {
  'cyclic parents': {
    spans: 1_000,
    calls: 1,
    span: (index) => (index === 5 ? call('', child(5, 6)) : child(index, (index + 1) % 1_000)),
  },
  'a trace 100,000 deep': {
    spans: 100_000,
    calls: 1,
    span: (index) =>
      index === 0 ? root : index < 99_999 ? child(index, index - 1) : call('', child(index, index - 1)),
  },
  'a million distinct labels': {
    spans: MANY,
    calls: MANY,
    span: (index) =>
      call(id(0), {
        traceId: id(index, 32),
        attributes: { tenant_id: `tenant ${index}`, business_type: `type ${index}`, [`tag_${index}`]: 'yes' },
      }),
  },
}

test.each(Object.entries(SHAPES))('%s: the right total, and other senders are served', async (name, shape) => {
  const bodies: Uint8Array[] = []
  for (let start = 0; start < shape.spans; start += 2_000) {
    const length = Math.min(2_000, shape.spans - start)
    bodies.push(encodeProtobuf(Array.from({ length }, (_, offset) => shape.span(start + offset))))
  }
  const server = await serve('--data', scratchPath(name))
  const other = encodeProtobuf([call('call', { traceId: 'other', startMs: Date.UTC(2026, 7, 1) })])
  const work = deliver(bodies, server.send).then(() =>
    until(async () => (await server.get('/status?wait=true').catch(() => null)) !== null, 600_000),
  )
  const slowest = await slowestDuring(work, () => deliver([other], server.send))
  const { total } = await server.get('/cost?period=2026-09')
  console.log(`${name}: another sender waited at most ${slowest} ms; peak memory ${peakMib(server)} MiB`)
  expect(total).toMatchObject({ calls: shape.calls, cost_usd: formatUsd(BigInt(shape.calls) * parseUsd('0.0028')) })
  expect(slowest).toBeLessThan(EXPORTER_TIMEOUT_MS)
  await kill(server.child)
})

test('a trace of a million spans is cut off at the limit, with the cause, and other senders are served', async () => {
  const server = await serve('--data', scratchPath('endless'))
  const other = encodeProtobuf([call('call', { traceId: 'other', startMs: Date.UTC(2026, 7, 1) })])
  let accepted = 0
  const flood = async () => {
    for (let start = 1; start < MANY; start += 2_000) {
      const body = encodeProtobuf(Array.from({ length: 2_000 }, (_, offset) => call('', child(start + offset, 0))))
      const answer = await (await fetch(`${server.url}/v1/traces`, exportRequest(body))).text()
      if (answer === '') accepted += 2_000
      else expect(answer).toContain('has reached the limit of 200,000 spans')
    }
    await server.get('/status?wait=true')
  }
  const slowest = await slowestDuring(flood(), () => deliver([other], server.send))
  console.log(`an endless trace: another sender waited at most ${slowest} ms; peak memory ${peakMib(server)} MiB`)
  expect(accepted).toBe(200_000)
  expect((await server.get('/cost?period=2026-09')).total.calls).toBe(accepted)
  expect(slowest).toBeLessThan(EXPORTER_TIMEOUT_MS)
  await kill(server.child)
})

test('under far more load than it can take, memory stays bounded and the API answers', async () => {
  const { bodies, expectIn } = traffic(300_000)
  const server = await serve('--data', scratchPath('overloaded'))
  // A handful of senders that never rest keep it busy.
  const work = deliver(bodies, server.send, { senders: 200 })
  const slowest = await slowestDuring(work, () => server.get('/cost?period=all&by=model'))
  expectIn(await server.settledReport())
  console.log(`overload: a report took at most ${slowest} ms; peak memory ${peakMib(server)} MiB`)
  expect(slowest).toBeLessThan(EXPORTER_TIMEOUT_MS)
  expect(peakMib(server)).toBeLessThan(1_536)
  await kill(server.child)
})

test('on a disk that fills, ingest stops, reads go on, and it resumes when space returns', async ({ skip }) => {
  const disk = scratchPath('small-disk')
  mkdirSync(disk)
  skip(spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=96m', 'tmpfs', disk]).status !== 0, 'mounting a tmpfs needs root')
  const server = await serve('--data', disk)
  try {
    const { bodies, expectIn } = traffic(30_000)
    await deliver(bodies.splice(0, 20), server.send)
    const before = await server.settledReport()

    const { bavail, bsize } = statfsSync(disk)
    writeFileSync(join(disk, 'ballast'), Buffer.alloc(bavail * bsize - 6 * MIB))
    await until(async () => (await server.get('/status')).ingest_refusal)
    expect(await server.send(bodies[0])).toBe(503)
    expect((await fetch(`${server.url}/readyz`)).status).toBe(503)
    expect(await server.settledReport()).toEqual(before)

    rmSync(join(disk, 'ballast'))
    await deliver(bodies, server.send)
    expectIn(await server.settledReport())
  } finally {
    await kill(server.child)
    execFileSync('umount', [disk])
  }
})
