import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { parseUsd } from '../../pricing/money.ts'
import { covering } from '../../schema/whole-runs.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { agentRun, call, DAY, MONDAY, PRICES, tool, WEEK } from './agent.ts'

const ODD_ID = '订单/42 a%2Fb?#'
const TRACE = 'abcdef0123456789abcdef0123456789'
const SUNDAY_NIGHT = MONDAY + 7 * DAY - 1500
const refund = { business_type: 'refund', tenant_id: 'acme' }

const SPANS = [
  ...agentRun('small', MONDAY + 1000, [call(1000, { 'step.name': 'answer' })], { ...refund, 'session.id': 's1' }),
  ...agentRun(
    ODD_ID,
    MONDAY + DAY,
    [
      call(2000, {
        'step.name': 'plan',
        ttft_ms: 200,
        'llm.cache_read_tokens': 1000,
        'llm.prompt_hash': 'p1',
        finish_reason: 'tool_use',
        'context.max_tokens': 6000,
      }),
      tool('get_order', '42', 9000, { failed: true, exit_code: 2, 'tool.result_summary': 'No such order' }),
      { 'step.type': 'retrieval', 'step.name': 'search_kb' },
      call(0, { 'step.name': 'answer', 'llm.output_tokens': 0, failed: true }),
      call(5000, { 'step.name': 'answer' }),
    ],
    { ...refund, 'session.id': 's1', 'agent.tools_available': ['get_order', 'send_voucher'], user_tier: 'vip' },
    { traceId: TRACE },
  ),
  // Crosses midnight at the end of the week, and goes on in another trace two days later.
  ...agentRun('long', SUNDAY_NIGHT, [call(1000), call(2000), call(3000)], { ...refund, tenant_id: 'globex' }),
  ...agentRun('long', SUNDAY_NIGHT + 2 * DAY, [call(4000)], { ...refund, 'agent.id': 'auditor' }, { traceId: 'later' }),
  ...agentRun('unpriced', MONDAY + 2 * DAY, [call(1000, { 'llm.model': 'home-made' })], { business_type: 'faq' }),
]

const costs = (list) => list.runs.map((row) => [row.run, row.cost_usd])
const open = (ledger: TestLedger, id: string) => ledger.get(`/runs/${encodeURIComponent(id)}`)

describe('runs', () => {
  let ledger: TestLedger
  let live: unknown[]
  const answers = () =>
    Promise.all([
      ledger.get('/runs', WEEK),
      ledger.get('/runs', { ...WEEK, group: 'session' }),
      ledger.get('/run-costs', WEEK),
    ])
  beforeAll(async () => {
    ledger = await testLedger(PRICES)
    await ledger.send(SPANS)
    live = await answers()
    ledger = await ledger.reopen()
  })

  test('rollups and steps give the same answers', async () => {
    expect(await answers()).toEqual(live)
  })

  test('a run counts whole, in the period in which it starts', async () => {
    const list = await ledger.get('/runs', WEEK)
    expect(costs(list)).toEqual([
      ['long', '0.01'],
      [ODD_ID, '0.0071'],
      ['small', '0.001'],
      ['unpriced', '0'],
    ])
    expect(list.total).toEqual({ rows: 4, runs: 4, unpriced_calls: 1, cost_usd: '0.0181' })
    expect(list.runs[0]).toMatchObject({ steps: 4, duration_ms: 2 * DAY + 1000 })
    expect(list.runs[1]).toMatchObject({
      steps: 5,
      errors: 2,
      calls: 2,
      tenant: 'acme',
      session: 's1',
      business_type: 'refund',
    })
    expect(await ledger.get('/runs', { period: '2026-W39' })).toMatchObject({
      runs: [],
      data_days: { first: '2026-09-14' },
    })
  })

  test('they sort, page and filter', async () => {
    const ids = async (query) => (await ledger.get('/runs', { ...WEEK, ...query })).runs.map((row) => row.run)
    expect(await ids({ sort: 'steps', limit: 2 })).toEqual([ODD_ID, 'long'])
    expect(await ids({ sort: 'start', order: 'asc', offset: 1, limit: 2 })).toEqual([ODD_ID, 'unpriced'])
    expect(await ids({ min_errors: 1 })).toEqual([ODD_ID])
    expect(await ids({ min_cost: '$0.0071', min_seconds: 6 })).toEqual(['long'])
    expect(await ids({ where: 'tag.user_tier=vip' })).toEqual([ODD_ID])
    expect(await ids({ where: 'tenant=' })).toEqual(['unpriced'])
    expect(costs(await ledger.get('/runs', { ...WEEK, where: 'agent=auditor' }))).toEqual([['long', '0.01']])
    await expect(ids({ sort: 'price' })).rejects.toThrow(/400.*sort/)
  })

  test('a session gathers its runs, and a run without one stands alone', async () => {
    const { runs } = await ledger.get('/runs', { ...WEEK, group: 'session' })
    expect(runs.map((row) => [row.session, row.runs, row.cost_usd])).toEqual([
      [null, 1, '0.01'],
      ['s1', 2, '0.0081'],
      [null, 1, '0'],
    ])
    expect(await open(ledger, 's1')).toMatchObject({ kind: 'session', runs: ['small', ODD_ID], cost_usd: '0.0081' })
  })

  test('cost per run by path and by route', async () => {
    const { rows } = await ledger.get('/run-costs', WEEK)
    expect(rows).toMatchObject([
      { business_path: 'refund > clerk', runs: 3, mean_usd: '0.0047', median_usd: '0.006', p95_usd: '0.0071' },
      { business_path: 'refund > auditor', runs: 1, cost_usd: '0.004' },
      { business_path: 'faq > clerk', unpriced_runs: 1 },
    ])
    const routes = (await ledger.get('/run-costs', { ...WEEK, by: 'route' })).rows
    expect(routes[0]).toMatchObject({ route: 'chat', runs: 2, median_usd: '0.005', p95_usd: '0.01' })
    expect(routes[1].route).toBe('plan > get_order > search_kb > answer')
  })

  test('one run shows its tree, its time and the arithmetic', async () => {
    const run = await open(ledger, ODD_ID)
    expect(run).toMatchObject({
      kind: 'run',
      cost_usd: '0.0071',
      steps: 5,
      errors: 2,
      time: { retrieval_ms: 500, first_token_ms: 200, generation_ms: 1300, tools_ms: 500 },
      tools: [{ agent: 'clerk', used: ['get_order', 'search_kb'], unused: ['send_voucher'] }],
    })
    expect(run.spans).toMatchObject([
      { title: 'clerk', depth: 0, descendants: 5, cost_usd: '0', subtree_cost_usd: '0.0071' },
      {
        title: 'plan',
        call: {
          context_tokens: 3000,
          context_window: 6000,
          finish_reason: 'tool_calls',
          prompt_hash: expect.any(String),
        },
        charges: [
          { unit: 'input', count: 2000, rate: '1', cost_usd: '0.002' },
          { unit: 'cache_read', count: 1000, rate: '0.1', cost_usd: '0.0001' },
          { unit: 'output', count: 100, cost_usd: '0' },
        ],
      },
      {
        error: 'error',
        tool: { name: 'get_order', result_bytes: 9000, exit_code: '2', result_summary: 'No such order' },
      },
      { tool: { name: 'search_kb' } },
      { not_billed: { outcome: 'refused' } },
      { offset_ms: 4000 },
    ])
    expect((await open(ledger, TRACE.toUpperCase())).spans).toEqual(run.spans)
    await expect(open(ledger, 'nothing')).rejects.toThrow(/404.*no run, trace or session/)
  })

  test('two runs compare by agent, step and tool', async () => {
    const comparison = await ledger.get('/compare', { a: 'small', b: ODD_ID })
    expect(comparison).toMatchObject({
      change_usd: '0.0061',
      baseline: null,
      by_agent: [{ agent: 'clerk', a: { cycles: 1 }, b: { cycles: 2, prompt_tokens: 8000 }, change_usd: '0.0061' }],
      by_step: [
        { name: 'answer', change_usd: '0.004' },
        { name: 'plan', a: null, change_usd: '0.0021' },
      ],
      by_tool: [{ name: 'get_order', a: null, b: { tool_calls: 1, errors: 1 } }, { name: 'search_kb' }],
    })
    await expect(ledger.get('/compare', { a: 'small' })).rejects.toThrow('too little history')
  })

  test('a late span reaches a run whose first day is rolled up', async () => {
    const traces = Array.from({ length: 34 }, (_, index) =>
      agentRun('sprawl', MONDAY + 14 * DAY + index, [call(1000)], {}, { traceId: `t${index}` }),
    )
    await ledger.send(traces.flat())
    ledger = await ledger.reopen()
    await ledger.send(agentRun('sprawl', MONDAY + 30 * DAY, [call(6000)], {}, { traceId: 'late' }))
    expect(costs(await ledger.get('/runs', { period: '2026-W40' }))).toEqual([['sprawl', '0.04']])
  })

  test("a viewer bound to a tenant sees only that tenant's part", async () => {
    const { key } = await ledger.post('/keys', { role: 'viewer', tenant: 'globex' })
    const ask = (path: string, query = {}) =>
      ledger.request(path, query, { headers: { authorization: `Bearer ${key}` } })
    expect(costs(await (await ask('/runs', WEEK)).json())).toEqual([['long', '0.006']])
    expect(await (await ask('/runs/long')).json()).toMatchObject({ cost_usd: '0.006' })
    expect(await (await ask('/waste', WEEK)).json()).toMatchObject({ unjudged: [{ agent: 'clerk', runs: 1 }] })
    expect((await ask('/runs/small')).status).toBe(404)
    expect((await ask('/compare', { a: 'long', b: 'small' })).status).toBe(404)
  })
})

test('real price cards add up line by line, and odd trees stay whole', async () => {
  const ledger = await testLedger()
  await ledger.load(readFileSync('test/fixtures/cases/plain/tracer-summary/01.json'))
  const chain = Array.from({ length: 10_000 }, (_, index) => ({
    traceId: 'deep',
    spanId: `s${index}`,
    parentId: `s${(index + 9999) % 10_000}`,
    attributes: {
      agent_run_id: 'deep',
      ...(index % 2 ? tool('t', `${index}`) : call(100 + index, { 'llm.model': 'gpt-4o' })),
    },
  }))
  const usage = {
    'gen_ai.request.model': 'claude-sonnet-4-5',
    'gen_ai.usage.input_tokens': 9000,
    'gen_ai.usage.output_tokens': 70,
  }
  await ledger.send([
    ...chain,
    { spanId: 'agent', attributes: { agent_run_id: 'cached', 'gen_ai.operation.name': 'invoke_agent', ...usage } },
    {
      spanId: 'call',
      parentId: 'agent',
      attributes: call(1000, {
        'llm.model': 'claude-sonnet-4-5',
        'llm.cache_creation_tokens': 8000,
        'llm.cache_creation_1h_tokens': 3000,
      }),
    },
  ])

  const cached = await open(ledger, 'cached')
  expect(cached.spans[0].not_billed).toMatchObject({ outcome: 'wrapper', billed_span_id: cached.spans[1].span_id })
  expect(cached.spans[1].charges.map((line) => [line.unit, line.count, line.rate, line.cost_usd])).toEqual([
    ['input', 1000, '3', '0.003'],
    ['cache_write', 5000, '3.75', '0.01875'],
    ['cache_write_1h', 3000, '6', '0.018'],
    ['output', 100, '15', '0.0015'],
  ])
  const reported = await open(ledger, 'User_Request_123')
  expect(reported.spans.at(-1).charges.at(-1)).toMatchObject({ unit: 'reported', cost_usd: '0.00675' })

  const deep = await open(ledger, 'deep')
  expect(deep.spans).toHaveLength(10_000)
  expect(deep.spans[0]).toMatchObject({ descendants: 9999, subtree_cost_usd: deep.cost_usd })
  const lines = deep.spans.flatMap((span) => span.charges ?? [])
  expect(lines.reduce((sum, line) => sum + parseUsd(line.cost_usd), 0n)).toBe(parseUsd(deep.cost_usd))
})

test('covering ranges are few, and leave nothing out', () => {
  const range = fc
    .tuple(fc.nat(100_000), fc.integer({ min: 1, max: 50 }))
    .map(([from, size]) => ({ from, to: from + size }))
  const property = fc.property(fc.array(range, { maxLength: 200, size: 'max' }), (ranges) => {
    const cover = covering(ranges)
    return (
      cover.length <= 48 && ranges.every(({ from, to }) => cover.some((wide) => wide.from <= from && to <= wide.to))
    )
  })
  fc.assert(property, { seed: 1 })
})
