import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'
import { Watch } from '../../alerts/live/watch.ts'
import { parseSettings } from '../../config/parse.ts'
import type { Attributes, SpanSpec } from '../../demo/otlp.ts'
import type { TestLedger } from '../support/ledger.ts'

export const MINUTE = 60_000
export const DAY = 86_400_000

/** A dollar for a thousand tokens. */
export const PRICES = 'prices: [{ model: house, rates: { input: 1000, output: 1000 } }]\n'

export function call(traceId: string, spanId: string, startMs: number, dollars: number, attributes: Attributes = {}) {
  const usage = { 'gen_ai.usage.input_tokens': Math.round(dollars * 1000), 'gen_ai.usage.output_tokens': 0 }
  const model = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'house' }
  return { traceId, spanId, startMs, attributes: { ...model, ...usage, ...attributes } } satisfies SpanSpec
}

export function root(traceId: string, startMs: number, attributes: Attributes): SpanSpec {
  return { traceId, spanId: 'root', startMs, attributes }
}

/** One trace of a run, with `steps` calls of a tenth of a cent. */
export function run(id: string, steps: number, startMs: number, labels: Attributes = {}, traceId = id): SpanSpec[] {
  const calls = Array.from({ length: steps }, (_, step) => call(traceId, `s${step}`, startMs + step, 0.001))
  return [
    root(traceId, startMs, { agent_run_id: id, ...labels }),
    ...calls.map((span) => ({ ...span, parentId: 'root' })),
  ]
}

export function toolCalls(tool: string, calls: number, failures: number, startMs: number): SpanSpec[] {
  return Array.from({ length: calls }, (_, index) => ({
    traceId: `${tool} ${startMs} ${index}`,
    spanId: 'tool',
    startMs,
    error: index < failures,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      agent_run_id: `${tool}-${startMs}-${index}`,
    },
  }))
}

/** A webhook's receiver on a free local port, until the test ends. */
export async function receiver(
  answer: (response: ServerResponse, count: number) => void = (response) => response.end(),
) {
  const requests: { path: string | undefined; headers: IncomingHttpHeaders; body: ReturnType<typeof JSON.parse> }[] = []
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString())
    answer(response, requests.push({ path: request.url, headers: request.headers, body }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => void server.close().closeAllConnections()
  onTestFinished(close)
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook/s3cret`
  return { url, requests, close, alerts: () => requests.flatMap(({ body }) => body.alerts) }
}

/** What the monitor runs, to be turned by hand. */
export function watchOf({ ledger }: TestLedger) {
  const watch = new Watch(ledger.warehouse, ledger.pipeline.rulebook.current.settings, 'http://ledger.test')
  onTestFinished(() => watch.close())
  return watch
}

export function contextOf({ ledger }: TestLedger, now = Date.now(), settings?: string) {
  const current = settings === undefined ? ledger.pipeline.rulebook.current.settings : parseSettings(settings, 'test')
  return { db: ledger.warehouse.db, settings: current, tenant: null, now }
}
