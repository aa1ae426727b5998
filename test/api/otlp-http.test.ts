import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto'
import fc from 'fast-check'
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest'
import { listen } from '../../api/server.ts'
import { log } from '../../config/log.ts'
import { encodeJson, encodeProtobuf } from '../../demo/otlp.ts'
import { MAX_REQUEST_BYTES } from '../../ingest/formats/limits.ts'
import { testLedger } from '../support/ledger.ts'
import {
  ask,
  call,
  costOf,
  exportCall,
  exportHead,
  failNextAcknowledgement,
  JSON_TYPE,
  PROTOBUF,
  stall,
} from './support.ts'

log.level = 'silent'
const warehouse = await testLedger()
const { engine } = warehouse.ledger.warehouse
const server = await listen(warehouse.ledger, '127.0.0.1', 0)
const url = `${server.url}/v1/traces`
const GZIP = { ...PROTOBUF, 'content-encoding': 'gzip' }
afterAll(() => server.close())
afterEach(() => vi.restoreAllMocks())

const metric = async (name: string) =>
  Number(
    (await ask(`${server.url}/metrics`)).text
      .split('\n')
      .find((line) => line.startsWith(`${name} `))
      ?.split(' ')[1],
  )

describe.each([
  ['protobuf', ProtobufExporter],
  ['json', JsonExporter],
])('the real %s exporter', (name, Exporter) => {
  test.each(['none', 'gzip'])('is priced, with compression %s', async (compression) => {
    expect(await exportCall(new Exporter({ url, compression }), name + compression)).toEqual({ code: 0 })
    expect(await costOf(warehouse, name + compression)).toBe('0.0035')
  })

  test("is taken at Langfuse's address, with Langfuse's own keys while there are none of ours", async () => {
    const headers = { Authorization: `Basic ${btoa('pk-lf-1:sk-lf-1')}` }
    await exportCall(new Exporter({ url: `${server.url}/api/public/otel/v1/traces`, headers }), `${name}-lf`)
    expect(await costOf(warehouse, `${name}-lf`)).toBe('0.0035')
  })

  test('retries a failed insert, which is counted once', async () => {
    const insert = failNextAcknowledgement(engine)
    expect(await exportCall(new Exporter({ url }), `${name}-retry`)).toEqual({ code: 0 })
    expect(insert.mock.calls.filter(([table]) => table === 'span_log')).toHaveLength(2)
    expect(await costOf(warehouse, `${name}-retry`)).toBe('0.0035')
  })
})

test('an empty request succeeds, in the encoding that it came in', async () => {
  for (const headers of [PROTOBUF, GZIP]) {
    expect(await ask(url, headers, '', 'POST')).toMatchObject({ status: 200, text: '', headers: PROTOBUF })
  }
  expect(await ask(url, JSON_TYPE, '{}')).toMatchObject({ status: 200, text: '{}', headers: JSON_TYPE })
})

test('one bad span is a partial success, and is counted as rejected', async () => {
  const names = ['accepted', 'rejected'].map((name) => `spanledger_spans_${name}_total{transport="http"}`)
  const before = await Promise.all(names.map(metric))
  const spans = [call('good', { 'tenant.id': 'partial' }), call('bad', { 'gen_ai.usage.input_tokens': 1e15 })]
  const { status, json } = await ask(url, JSON_TYPE, encodeJson(spans))
  expect([status, json().partialSuccess.rejectedSpans]).toEqual([200, '1'])
  expect((await ask(url, PROTOBUF, encodeProtobuf(spans))).bytes.subarray(2, 4)).toEqual(Buffer.of(0x08, 1))
  expect(await Promise.all(names.map(metric))).toEqual(before.map((count) => count + 2))
  expect(await costOf(warehouse, 'partial')).toBe('0.0035')
})

const whole = encodeProtobuf([call('whole')])
const bomb = gzipSync(Buffer.alloc(MAX_REQUEST_BYTES + 1), { level: 1 })
/** Each member states only its own size. */
const modestBomb = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20))))

test.each([
  ['cut-off protobuf', PROTOBUF, whole.subarray(0, 40), 400, 'cannot be read as OTLP protobuf'],
  ['cut-off JSON', JSON_TYPE, '{"resourceSpans":[', 400, 'cannot be read as JSON'],
  ['deep JSON', JSON_TYPE, `{"resourceSpans":${'['.repeat(100_000)}`, 400, 'cannot be read as JSON'],
  ['false gzip', GZIP, whole, 400, 'not valid gzip'],
  ['cut-off gzip', GZIP, gzipSync(whole).subarray(0, 50), 400, 'not valid gzip'],
  ['a gzip bomb', GZIP, bomb, 413, '64 MiB'],
  ['a length over the limit', { ...PROTOBUF, 'content-length': MAX_REQUEST_BYTES + 1 }, whole, 413, '64 MiB'],
  ['another content type', { 'content-type': 'text/plain' }, whole, 415, 'application/x-protobuf'],
  ['another encoding', { ...PROTOBUF, 'content-encoding': 'br' }, whole, 415, 'Use gzip or none'],
])('%s is refused with a Status', async (_, headers, body, status, words) => {
  const answer = await ask(url, headers, body)
  expect(answer.status).toBe(status)
  expect(answer.text).toContain(words)
  if (headers['content-type'] === PROTOBUF['content-type']) expect(answer.bytes[0]).toBe(0x12)
  else expect(Object.keys(answer.json())).toEqual(['message'])
})

test('a body of no stated length is refused at the limit', async () => {
  const head = exportHead(0).replace('Content-Length: 0', 'Transfer-Encoding: chunked')
  const size = MAX_REQUEST_BYTES + 1
  const { answer } = await stall(url, head, `${size.toString(16)}\r\n`, Buffer.alloc(size))
  expect(await answer).toMatch(/^HTTP\/1.1 413/)
})

test('bombs do not hold up another sender', async () => {
  let refused = 0
  const bombs = Array.from({ length: 6 }, () => ask(url, GZIP, modestBomb).finally(() => refused++))
  await Promise.race(bombs)
  expect((await ask(url, GZIP, gzipSync(''))).status).toBe(200)
  expect(refused).toBeLessThan(bombs.length)
  for (const { status } of await Promise.all(bombs)) expect(status).toBe(413)
})

test('stalled senders lose the body budget to one that needs it', async () => {
  const pieces = [exportHead(MAX_REQUEST_BYTES), Buffer.alloc(MAX_REQUEST_BYTES - 1)]
  const stalled = [await stall(url, ...pieces), await stall(url, ...pieces)]
  await sleep(2_100)
  expect((await ask(url, PROTOBUF, whole)).status).toBe(200)
  expect(await stalled[0].answer).toMatch(/^HTTP\/1.1 503.*retry-after: 1.*too slowly/is)
  stalled[1].socket.destroy()
})

test('a damaged body is never a failure of the server', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 })
  const encodings = [
    [PROTOBUF, whole],
    [JSON_TYPE, encodeJson([call('whole')])],
    [GZIP, gzipSync(whole)],
  ]
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...encodings), damage, async ([headers, body], changes) => {
      const damaged = Buffer.from(body)
      for (const [at, byte] of changes) damaged[at % damaged.length] = byte
      expect([200, 400]).toContain((await ask(url, headers, damaged)).status)
    }),
    { seed: 7, numRuns: 80 },
  )
})

test('while ClickHouse is down: 503 with Retry-After, alive but not ready, and metrics still', async () => {
  expect((await ask(`${server.url}/readyz`)).status).toBe(200)
  for (const method of ['insertBlock', 'insertTsv', 'query', 'command'])
    vi.spyOn(engine, method).mockRejectedValue(new Error('down'))
  expect(await ask(url, PROTOBUF, whole)).toMatchObject({ status: 503, headers: { 'retry-after': '1' } })
  expect((await ask(`${server.url}/healthz`)).status).toBe(200)
  expect((await ask(`${server.url}/readyz`)).status).toBe(503)
  expect(await metric('spanledger_clickhouse_up')).toBe(0)
})

test('while the pipeline refuses spans, it is not ready', async () => {
  vi.spyOn(warehouse.ledger.pipeline.gate, 'whyNoSpans').mockReturnValue('The disk is nearly full.')
  expect(await ask(url, PROTOBUF, whole)).toMatchObject({ status: 503, text: expect.stringContaining('nearly full') })
  expect((await ask(`${server.url}/readyz`)).status).toBe(503)
})

test('metrics count imports, requests, the backlog and memory', async () => {
  await warehouse.ledger.pipeline.settled()
  await ask(`${server.url}/api/v1/import`, {}, encodeProtobuf([call('one'), call('two')]))
  expect(await metric('spanledger_spans_accepted_total{transport="import"}')).toBe(2)
  expect(await metric('spanledger_requests_total{transport="http",status="415"}')).toBe(2)
  expect(await metric('process_resident_memory_bytes')).toBeGreaterThan(1e6)

  const backlog = { spans: 7, replaySpans: 0, oldestBatch: Date.now() - 90_000 }
  vi.spyOn(warehouse.ledger.pipeline, 'backlog').mockResolvedValue(backlog)
  expect(await metric('spanledger_pending_spans')).toBe(7)
  expect(await metric('spanledger_settle_lag_seconds')).toBeCloseTo(90, -1)
})
