import { expect, test } from 'vitest'
import { workload } from '../../bench/workload.ts'
import { decodeJson, decodeProtobuf } from './decode.ts'

const from = Date.UTC(2026, 10, 1)
const to = Date.UTC(2026, 10, 29)
const options = { seed: 3, spans: 20_000, tenants: 200, prompts: true, from, to, encoding: 'protobuf' }
const requests = [...workload(options)]
const spans = requests.flatMap(({ body }, request) => decodeProtobuf(body).map((span) => ({ ...span, request })))
const { overall, byTenant } = requests.at(-1).totals

test('requests are full, within the period, and shaped like agent traffic', () => {
  expect(new Set(requests.slice(0, -1).map((request) => request.spans))).toEqual(new Set([512]))
  expect(spans.length - options.spans).toBeOneOf([...Array(20).keys()])
  expect(spans.every((span) => span.start >= from * 1e6 && span.end < to * 1e6)).toBe(true)
  expect(overall.calls / spans.length).toBeCloseTo(0.4, 1)
  expect(Math.round(spans.length / overall.runs)).toBe(8)
  expect(Buffer.concat(requests.map(({ body }) => body)).length / spans.length).toBeGreaterThan(766)
})

test('roots often come in a later request than their first child, and a few much later', () => {
  const firstSeen = new Map(spans.toReversed().map((span) => [span.traceId, span.request]))
  const delays = spans.filter((span) => !span.parentId).map((root) => root.request - firstSeen.get(root.traceId))
  expect(delays.length).toBe(overall.runs)
  const share = (least) => delays.filter((delay) => delay >= least).length / delays.length
  expect(share(1)).toBeGreaterThan(0.3)
  expect(share(10)).toBeGreaterThan(0.005)
  expect(share(10)).toBeLessThan(0.04)
})

test('the totals are those of the calls that were sent', () => {
  const isWrapper = ({ name }) => name.startsWith('invoke_agent')
  const outputs = spans
    .filter((span) => !isWrapper(span))
    .map(
      ({ attributes: sent }) =>
        sent['gen_ai.usage.output_tokens'] ?? sent['llm.output_tokens'] ?? sent['llm.token_count.completion'],
    )
    .filter(Boolean)
  expect(outputs.length).toBe(overall.calls)
  expect(outputs.reduce((a, b) => a + b)).toBe(overall.output)
  expect([...byTenant.values()].reduce((cost, sums) => cost + sums.costPicodollars, 0n)).toBe(overall.costPicodollars)
})

test('a seed gives the same spans in either encoding', () => {
  const [json] = workload({ ...options, encoding: 'json' })
  expect(decodeJson(json.body)).toEqual(decodeProtobuf(requests[0].body))
})
