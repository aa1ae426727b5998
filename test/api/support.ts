import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { connect } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base'
import { vi } from 'vitest'
import type { SpanSpec } from '../../demo/otlp.ts'

export const PROTOBUF = { 'content-type': 'application/x-protobuf' }
export const JSON_TYPE = { 'content-type': 'application/json' }

/** $0.0035 at gpt-4o's list price. */
export const CALL = {
  'gen_ai.operation.name': 'chat',
  'gen_ai.provider.name': 'openai',
  'gen_ai.request.model': 'gpt-4o',
  'gen_ai.usage.input_tokens': 1000,
  'gen_ai.usage.output_tokens': 100,
}

export const call = (id: string, attributes = {}): SpanSpec => ({
  traceId: id,
  spanId: id,
  attributes: { ...CALL, ...attributes },
})

export const bearer = (key: string) => ({ authorization: `Bearer ${key}` })

/** Unlike fetch, it sends any header, Host included. */
export async function ask(url: string, headers = {}, body?: Uint8Array | string, method = body ? 'POST' : 'GET') {
  const sent = request(url, { method, headers, agent: false }).on('error', () => {})
  const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage]
  const bytes = await buffer(response)
  const text = bytes.toString()
  return { status: response.statusCode, headers: response.headers, bytes, text, json: () => JSON.parse(text) }
}

/** Sends some bytes and then nothing. `answer` is all that came back before the server hung up. */
export async function stall(url: string, ...pieces: (string | Uint8Array)[]) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {})
  let received = ''
  socket.on('data', (chunk) => {
    received += chunk
  })
  const answer = new Promise<string>((resolve) => socket.on('close', () => resolve(received)))
  await once(socket, 'connect')
  for (const piece of pieces) await new Promise((resolve) => socket.write(piece, resolve))
  return { socket, answer }
}

export const exportHead = (length: number) =>
  `POST /v1/traces HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-protobuf\r\nContent-Length: ${length}\r\n\r\n`

/** Has a real exporter send one model call. */
export async function exportCall(exporter, tenant: string, attributes = {}) {
  const memory = new InMemorySpanExporter()
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(memory)] })
  provider
    .getTracer('test')
    .startSpan('chat', { attributes: { ...CALL, 'tenant.id': tenant, ...attributes } })
    .end()
  await provider.forceFlush()
  const result = await new Promise<{ code: number; error?: Error & { code?: number } }>((resolve) =>
    exporter.export(memory.getFinishedSpans(), resolve),
  )
  await exporter.shutdown()
  return result
}

export async function costOf(warehouse, tenant: string) {
  await warehouse.ledger.pipeline.settled()
  return (await warehouse.report({ where: `tenant=${tenant}` })).total.cost_usd
}

/** Fails the next insert into the log, and none of those that the worker may make meanwhile. */
export function failNextAcknowledgement(engine) {
  const { insertBlock } = engine
  let failed = false
  return vi.spyOn(engine, 'insertBlock').mockImplementation((table, ...rest) => {
    if (failed || table !== 'span_log') return insertBlock(table, ...rest)
    failed = true
    return Promise.reject(new Error('connect ECONNREFUSED'))
  })
}
