import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { decodeProtobuf } from './decode.ts'

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${server.address().port}`
}

function runExample(endpoint) {
  const env = { ...process.env, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint }
  return promisify(execFile)(process.execPath, ['--import', 'tsx', 'examples/agent/main.ts'], { env })
}

test('the example sends each call beneath its agents, with the labels on the root', async () => {
  const spans = []
  const endpoint = await listen(async (request, response) => {
    if (request.url === '/v1/traces') spans.push(...decodeProtobuf(await buffer(request)))
    response.end()
  })
  expect((await runExample(endpoint)).stdout).toContain('report --by business_path')

  const lineage = (span) => (span ? [...lineage(spans.find((other) => other.spanId === span.parentId)), span.name] : [])
  const calls = spans
    .filter((span) => span.scope === '@opentelemetry/instrumentation-openai')
    .map((span) => [
      lineage(span).join(' > '),
      span.attributes['gen_ai.usage.input_tokens'],
      span.attributes['gen_ai.usage.output_tokens'],
    ])
  expect(calls).toEqual([
    ['invoke_agent triage > chat gpt-4.1-mini', 2000, 100],
    ['invoke_agent triage > execute_tool ask_policy > invoke_agent policy > chat gpt-4.1', 8000, 400],
    ['invoke_agent triage > chat gpt-4.1-mini', 2500, 150],
  ])
  expect(spans.find((span) => !span.parentId).attributes).toMatchObject({ tenant_id: 'acme', business_type: 'refund' })
})

test('the example fails with the remedy when its spans are not accepted', async () => {
  const endpoint = await listen((_, response) => response.writeHead(404).end())
  await expect(runExample(endpoint)).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('npm start') })
})
