import { describe, expect, test } from 'vitest'
import { decode, fixture, read, TRACE } from './support.ts'

const flat = (fields) => ({ trace_id: 't', span_id: 's', start_time: 1789464610, ...fields })
const step = (fields = {}) => ({
  ...JSON.parse(fixture('plain/step-log/01.jsonl').toString().split('\n')[0]),
  ...fields,
})

describe('times', () => {
  test.each([
    '2026-09-15T09:30:10.120Z',
    '2026-09-15t09:30:10.120999999z',
    '2026-09-15 09:30:10,12',
    '2026-09-15T17:30:10.12+08:00',
    '2026-09-15 15:00:10.12 +0530',
    '2026-09-14T23:30:10.12-10',
    ' 2026-09-15 09:30:10.12 UTC ',
    '2026/9/15 9:30:10.12',
    '15.09.2026 09:30:10.12',
    '9/15/2026 9:30:10.12 AM',
    'Tue, 15 Sep 2026 09:30:10.12 GMT',
    '15-SEP-2026 09:30:10.12',
    1789464610.12,
    '1789464610.1209',
    1789464610120,
    1789464610120999,
    '1789464610120999999',
  ])('reads %j', (time) => {
    expect(decode(flat({ start_time: time })).spans[0]?.startMs).toBe(Date.UTC(2026, 8, 15, 9, 30, 10, 120))
  })

  test.each([
    ['03/04/2026 10:00', /day or the month first/],
    ['2026-02-30T10:00:00Z', /not a time/],
    ['2026-09-15 25:00', /not a time/],
    ['2026-09-15 10:00 CST', /not a time/],
    [true, /not a time/],
  ])('refuses %j', (time, cause) => {
    expect(decode(flat({ start_time: time }))).toEqual({
      spans: [],
      problems: [{ line: 1, cause: expect.stringMatching(cause) }],
    })
  })
})

describe('flat spans', () => {
  test('keep their attributes, top-level fields and events', () => {
    const { spans } = decode(fixture('plain/step-spans/01.jsonl'))
    expect(spans[0]).toMatchObject({
      parentId: spans[3].spanId,
      endMs: Date.parse('2026-09-15T09:30:13.456Z'),
      attributes: { agent_run_id: 'run_0001', 'llm.input_tokens': 1900 },
      events: [{ name: 'llm.response.received', attributes: { finish_reason: 'tool_calls' } }],
    })
  })

  test('prefer the dialect’s own name, and leave a `model` without tokens alone', () => {
    const attributes = { model: 'alias', input_tokens: 1, 'llm.model': 'gpt-4o', 'llm.input_tokens': 2 }
    expect(decode([flat({ attributes }), flat({ model: 'Y' })]).spans.map((span) => span.attributes)).toEqual([
      { 'llm.model': 'gpt-4o', 'llm.input_tokens': 2 },
      { model: 'Y' },
    ])
  })

  test('can come from a console exporter', () => {
    const record = {
      context: { trace_id: `0x${TRACE}`, span_id: '0x00000000000000ab' },
      start_time: '2026-09-15T09:30:10Z',
      status: { status_code: 'ERROR' },
      resource: { attributes: { 'service.name': 'desk' } },
    }
    expect(decode(record).spans).toMatchObject([
      { traceId: TRACE, spanId: '00000000000000ab', failed: true, resource: { 'service.name': 'desk' } },
    ])
  })

  test('treat `__proto__` as any other key', () => {
    const [span] = decode('{"trace_id":"t","span_id":"s","attributes":{"__proto__":{"a":1}}}').spans
    expect(Object.entries(span.attributes)).toEqual([['__proto__', { a: 1 }]])
  })
})

describe('a step log', () => {
  test('is translated without its plumbing', () => {
    const [span] = decode(step({ message: 'free text' })).spans
    expect(span).toMatchObject({ traceId: 'run_0002', startMs: Date.parse('2026-09-16T10:02:10.123Z'), failed: false })
    expect(span.attributes).toEqual({
      agent_run_id: 'run_0002',
      agent_version: '2.1.0',
      env: 'prod',
      event: 'tool.execution.completed',
      tool_result_status: 'success',
      'context.window_tokens': 3000,
      'llm.input_tokens': 3000,
      'llm.model': 'gpt-4o-mini',
      'llm.output_tokens': 150,
      'session.id': 'sess_1',
      'step.index': 1,
      'step.type': 'tool_call',
      'tool.input_summary': 'order_id=SO-1',
      'tool.name': 'order_service.query',
      'tool.result_size_bytes': 12480,
    })
  })

  test('identifies a line by run, step index and event', () => {
    const same = [step(), step({ step_index: '1', timestamp: 1789464610 })]
    const others = [step({ step_index: 2 }), step({ event: 'other' }), step({ agent_run_id: 'RUN_0002' })]
    const ids = decode([...same, ...others]).spans.map((span) => span.spanId)
    expect(ids[0]).toBe(ids[1])
    expect(new Set(ids).size).toBe(4)
  })

  test('keeps the output of a step whose tool failed', () => {
    expect(decode(step({ tool_result_status: 'timeout' })).spans).toMatchObject([
      { failed: true, attributes: { 'error.type': 'timeout', 'llm.output_tokens': 150 } },
    ])
  })

  test('passes over other lines, unless they count tokens', async () => {
    const records = [
      { level: 'INFO', message: 'started', trace_id: 't', span_id: 's' },
      step(),
      { level: 'INFO', usage: { input_tokens: 5 } },
      step({ agent_run_id: null }),
    ]
    const text = ['[INFO] ready', '2026-09-16 10:00:00,123 INFO up', ...records.map((record) => JSON.stringify(record))]
    const { lines, problems } = await read(text.join('\n'))
    expect(lines).toEqual([4])
    expect(problems.map((problem) => problem.line)).toEqual([5, 6])
  })
})

test('a trace summary gives its labels to the resource, and usage only to calls', () => {
  const { spans } = decode(fixture('plain/tracer-summary/01.json'))
  expect(spans[0]).toMatchObject({ traceId: 'user_request_123', startMs: 1789550000250, endMs: 1789550005050 })
  expect(spans[0].resource).toEqual({ tenant_id: 'acme', 'user.id': 'u-1' })
  expect(spans.map((span) => span.attributes)).toEqual([
    {},
    {},
    { 'llm.model': 'gpt-4o', 'llm.input_tokens': 1000, 'llm.output_tokens': 200, 'llm.cost.usd': 0.0045, ttft_ms: 300 },
    {},
    { 'llm.input_tokens': 1500, 'llm.output_tokens': 300, 'llm.cost.usd': 0.00675, ttft_ms: 250 },
  ])
})

test('Traccia’s file keeps its scope and resource', () => {
  expect(decode(fixture('captured/traccia-node-file/traces.jsonl')).spans[0]).toMatchObject({
    scope: 'traccia-sdk',
    startMs: 1798857986268,
    resource: { 'tenant.id': 'acme' },
    attributes: { 'llm.usage.prompt_tokens': 4153 },
  })
})

test('the NaN and Infinity that Python writes do not cost the record', () => {
  const text = '{"trace_id": "t", "span_id": "s", "attributes": {"score": NaN, "limit": -Infinity, "note": "NaN"}}'
  expect(decode(text).spans[0].attributes).toEqual({ score: 'NaN', limit: '-Infinity', note: 'NaN' })
})

test('a summary span whose zeros are text has no usage either', () => {
  const span = { span_id: 'a', input_tokens: '0', output_tokens: '0', estimated_cost_usd: '0.0' }
  expect(decode({ trace_id: 't', spans_detail: [span] }).spans[0].attributes).toEqual({})
})
