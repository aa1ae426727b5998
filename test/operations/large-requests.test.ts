import { writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { encodeJson, encodeProtobuf } from '../../demo/otlp.ts'
import { ask, JSON_TYPE, PROTOBUF } from '../api/support.ts'
import { run, scratchPath, serve } from './processes.ts'
import { call, until } from './traffic.ts'

// Only the built program decodes on a thread, and only bodies as large as these.
const calls = (name: string, count = 400) =>
  Array.from({ length: count }, (_, index) =>
    call('call', { traceId: `${name} ${index}`, attributes: { customer: name } }),
  )

test('large requests are answered and priced as small ones are, among small ones and under new settings', async () => {
  const server = await serve('--data', scratchPath('large-requests'))
  const url = `${server.url}/v1/traces`
  const whole = encodeProtobuf(calls('early'))
  const [plain, cutOff, partly, zipped, ...small] = await Promise.all([
    ask(url, PROTOBUF, whole),
    ask(url, PROTOBUF, whole.subarray(0, -10)),
    ask(url, JSON_TYPE, encodeJson([...calls('json'), call('bad', { startMs: 1 })])),
    ask(url, { ...PROTOBUF, 'content-encoding': 'gzip' }, gzipSync(encodeProtobuf(calls('zipped')))),
    ...calls('small', 20).map((span) => ask(url, PROTOBUF, encodeProtobuf([span]))),
  ])
  expect(new Set([plain, partly, zipped, ...small].map(({ status }) => status))).toEqual(new Set([200]))
  expect(cutOff).toMatchObject({ status: 400, text: expect.stringContaining('cannot be read as OTLP protobuf') })
  expect(partly.text).toMatch(/"rejectedSpans":"?1\b.*start time/)

  // Unless the settings name it, an attribute called "query" is dropped as content.
  const settings = JSON.stringify({ text: 'labels: { tenant: [query] }', name: 'test.yaml' })
  expect((await ask(`${server.url}/api/v1/settings`, JSON_TYPE, settings, 'PUT')).status).toBe(200)
  const named = calls('late').map((span) => ({ ...span, attributes: { ...span.attributes, query: 'acme' } }))
  expect(await server.send(encodeProtobuf(named))).toBe(200)

  expect((await server.settledReport()).rows).toMatchObject([
    { tenant: null, calls: 1220, cost_usd: '3.416' },
    { tenant: 'acme', calls: 400, cost_usd: '1.12' },
  ])
})

test('large files share the thread, and each keeps its own records and line numbers', async () => {
  const lines = (name: string) => Array.from({ length: 15 }, (_, line) => `${encodeJson(calls(`${name} ${line}`))}\n`)
  const files = {
    'damaged.jsonl': lines('damaged').toSpliced(12, 0, '{"resourceSpans": [\n').join(''),
    'zipped.jsonl.gz': gzipSync(lines('zipped').join('')),
    'requests.pb': Buffer.concat(Array.from({ length: 30 }, (_, index) => encodeProtobuf(calls(`binary ${index}`)))),
    'small.json': encodeJson(calls('small', 1)),
  }
  for (const [name, content] of Object.entries(files)) writeFileSync(scratchPath(name), content)
  expect(files['damaged.jsonl'].length).toBeGreaterThan(2 ** 21)

  const data = ['--data', scratchPath('large-files'), '--format', 'json']
  const loaded = await run(['import', ...Object.keys(files).map(scratchPath), ...data])
  expect(JSON.parse(loaded.stdout).files).toMatchObject([
    { spans: 6000, rejected: 1 },
    { spans: 6000, rejected: 0 },
    { spans: 12_000, rejected: 0 },
    { spans: 1, rejected: 0 },
  ])
  expect(loaded.stderr).toContain('damaged.jsonl:13: the JSON record is cut off')
  const { total } = JSON.parse((await run(['report', '--period', 'all', ...data])).stdout)
  expect(total).toMatchObject({ calls: 24_001, cost_usd: '67.2028' })
})

test('a sender is answered while a file that gives no spans keeps the thread busy', async () => {
  const server = await serve('--data', scratchPath('busy-thread'))
  const undated = Buffer.from(`${encodeJson(calls('undated', 2000).map((span) => ({ ...span, startMs: 1 })))}\n`)
  let [answered, pieces] = [false, 0]
  async function* body() {
    for (; !answered && pieces < 1000; pieces++) yield undated
  }
  const importing = fetch(`${server.url}/api/v1/import`, { method: 'POST', body: body(), duplex: 'half' })
  await until(() => pieces > 20)
  expect(await server.send(encodeProtobuf(calls('live', 1)))).toBe(200)
  answered = true
  expect(await (await importing).json()).toMatchObject({ spans: 0, rejected: 2000 * pieces })
  expect(pieces).toBeLessThan(1000)
})
