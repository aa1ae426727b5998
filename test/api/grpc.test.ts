import grpc from '@grpc/grpc-js'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { afterAll, expect, test } from 'vitest'
import { activity } from '../../api/activity.ts'
import { listenGrpc } from '../../api/grpc.ts'
import { log } from '../../config/log.ts'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { MAX_REQUEST_BYTES, MIB } from '../../ingest/formats/limits.ts'
import { testLedger } from '../support/ledger.ts'
import { call, costOf, exportCall, failNextAcknowledgement } from './support.ts'

log.level = 'silent'
const PATH = '/opentelemetry.proto.collector.trace.v1.TraceService/Export'
const warehouse = await testLedger()
const server = await listenGrpc(warehouse.ledger, '127.0.0.1', 0)
const url = `http://127.0.0.1:${server.port}`
const same = (bytes) => bytes
const connect = (port = server.port, options = {}) =>
  new grpc.Client(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), options)
afterAll(() => server.close(0))

function send(body: Buffer, client = connect()) {
  return new Promise((resolve) =>
    client.makeUnaryRequest(PATH, same, same, body, (error, response) => resolve(error ?? { code: 0, response })),
  ).finally(() => client.close())
}

test.each(['none', 'gzip'])('the real exporter is priced, with compression %s', async (compression) => {
  const before = activity.accepted.grpc
  expect(await exportCall(new OTLPTraceExporter({ url, compression }), compression)).toEqual({ code: 0 })
  expect(await costOf(warehouse, compression)).toBe('0.0035')
  expect(activity.accepted.grpc).toBe(before + 1)
})

test("a message over gRPC's usual 4 MiB is taken", async () => {
  await exportCall(new OTLPTraceExporter({ url }), 'large', { 'gen_ai.prompt': 'x'.repeat(6 * MIB) })
  expect(await costOf(warehouse, 'large')).toBe('0.0035')
})

test('an empty request is a full success, and a bad span a partial one', async () => {
  expect(await send(Buffer.alloc(0))).toEqual({ code: 0, response: Buffer.alloc(0) })
  const { response } = await send(encodeProtobuf([call('good'), call('bad', { 'gen_ai.usage.input_tokens': 1e15 })]))
  expect(response.subarray(2, 4)).toEqual(Buffer.of(0x08, 1))
})

test('bad data and large messages are final, and an outage is retryable', async () => {
  expect(await send(Buffer.from('not protobuf'))).toMatchObject({ code: grpc.status.INVALID_ARGUMENT })
  const large = Buffer.alloc(MAX_REQUEST_BYTES + 1)
  for (const algorithm of [grpc.compressionAlgorithms.identity, grpc.compressionAlgorithms.gzip]) {
    const client = connect(server.port, { 'grpc.default_compression_algorithm': algorithm })
    expect(await send(large, client)).toMatchObject({ code: grpc.status.RESOURCE_EXHAUSTED })
  }
  failNextAcknowledgement(warehouse.ledger.warehouse.engine)
  expect(await send(encodeProtobuf([call('later')]))).toMatchObject({ code: grpc.status.UNAVAILABLE })
})

test('calls that are given up free their turn to be read', async () => {
  const client = connect()
  const deadline = Date.now() + 300
  const abandoned = Array.from(
    { length: 40 },
    () => new Promise((resolve) => client.makeClientStreamRequest(PATH, same, same, { deadline }, resolve)),
  )
  await Promise.all(abandoned)
  expect(await send(Buffer.alloc(0), client)).toMatchObject({ code: 0 })
  // Otherwise each sixteen of them would hold their turns for ten seconds.
  expect(Date.now() - deadline).toBeLessThan(9_000)
})

test('a taken port is named, and closing does not wait for a stalled call', async () => {
  await expect(listenGrpc(warehouse.ledger, '127.0.0.1', server.port)).rejects.toThrow(
    `127.0.0.1:${server.port}: another program is using that port`,
  )
  const second = await listenGrpc(warehouse.ledger, '127.0.0.1', 0)
  const client = connect(second.port)
  const ended = new Promise((resolve) => client.makeClientStreamRequest(PATH, same, same, resolve))
  await new Promise((resolve) => client.makeUnaryRequest(PATH, same, same, Buffer.alloc(0), resolve))
  await second.close(100)
  expect([grpc.status.CANCELLED, grpc.status.UNAVAILABLE]).toContain((await ended).code)
  client.close()
})

test('once there are keys, a call needs one that may ingest', async () => {
  const [ingest, viewer] = [
    await warehouse.post('/keys', { role: 'ingest' }),
    await warehouse.post('/keys', { role: 'viewer' }),
  ]
  const withKey = (key?: string) => {
    const metadata = new grpc.Metadata()
    if (key) metadata.set('authorization', `Bearer ${key}`)
    return exportCall(new OTLPTraceExporter({ url, metadata }), 'keyed')
  }
  expect((await withKey()).error?.code).toBe(grpc.status.UNAUTHENTICATED)
  expect((await withKey(viewer.key)).error?.code).toBe(grpc.status.PERMISSION_DENIED)
  expect(await withKey(ingest.key)).toEqual({ code: 0 })
  await warehouse.request(`/keys/${ingest.id}`, {}, { method: 'DELETE' })
  expect((await withKey(ingest.key)).error?.code).toBe(grpc.status.UNAUTHENTICATED)
  expect(await costOf(warehouse, 'keyed')).toBe('0.0035')
})
