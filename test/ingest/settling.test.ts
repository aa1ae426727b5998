import { beforeAll, describe, expect, test } from 'vitest'
import { type SpanSpec, spanIdOf, traceIdOf } from '../../demo/otlp.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { agent, call, during, tool } from '../support/spans.ts'

let warehouse: TestLedger
let scenario = 0

beforeAll(async () => {
  warehouse = await testLedger('tools: [{ name: search, per_call: 0.005 }]\nagents: { policy: { team: risk } }')
})

/** Sends each list as a request, under a service of its own, and gives the steps by span id. */
async function settle(...requests: SpanSpec[][]) {
  const service = `service-${++scenario}`
  for (const spans of requests) {
    const own = (span: SpanSpec) => ({
      traceId: `${service}-${span.traceId ?? ''}`,
      resource: { 'service.name': service, ...span.resource },
    })
    await warehouse.send(spans.map((span) => ({ ...span, ...own(span) })))
  }
  const rows = await warehouse.ledger.warehouse.engine.query(`SELECT * FROM steps WHERE service = '${service}'`)
  const steps = Object.fromEntries(
    requests.flat().map(({ spanId }) => [spanId, rows.find((row) => row.span_id === spanIdOf(spanId))]),
  )
  const { total } = await warehouse.report({ where: `service=${service}` })
  return { steps, total, rows, trace: (name = '') => traceIdOf(`${service}-${name}`) }
}

describe('labels', () => {
  test('the path is the business type and the agents down to the call, when the root comes days later', async () => {
    const { steps } = await settle(
      [call('inner', { parentId: 'policy', ...during(3 * 86_400, 3 * 86_400 + 1) })],
      [agent('policy', { parentId: 'ask' }), tool('ask', { parentId: 'triage' })],
      [agent('triage', { attributes: { business_type: 'refund', tenant_id: 'acme', plan: 'gold' } })],
    )
    expect(steps.inner).toMatchObject({
      business_path: 'refund > triage > policy',
      agent: 'policy',
      tenant: 'acme',
      tool: 'ask',
      long_run: 1,
    })
    expect(steps.inner.tags).toEqual({ plan: 'gold', team: 'risk' })
  })

  test("an ancestor's label beats the resource's, and the span's own beats both", async () => {
    const resource = { 'tenant.id': 'resource' }
    const { steps } = await settle([
      agent('root', { attributes: { tenant_id: 'root', business_path: 'billing/eu' } }),
      call('inherits', { parentId: 'root', resource }),
      call('own', { parentId: 'root', resource, attributes: { tenant_id: 'own' } }),
      call('alone', { traceId: 'other', resource }),
    ])
    expect([steps.inherits.tenant, steps.own.tenant, steps.alone.tenant]).toEqual(['root', 'own', 'resource'])
    expect(steps.own.business_path).toBe('billing/eu')
  })

  test("a call whose parent never arrives takes the trace's tenant only if it names one", async () => {
    const { steps } = await settle([
      agent('root', { attributes: { tenant_id: 'acme' } }),
      call('lost', { parentId: 'missing' }),
      agent('first', { traceId: 'two', attributes: { tenant_id: 'acme' } }),
      agent('second', { traceId: 'two', attributes: { tenant_id: 'globex' } }),
      call('unsure', { traceId: 'two', parentId: 'missing' }),
    ])
    expect([steps.lost.tenant, steps.unsure.tenant]).toEqual(['acme', ''])
  })

  test('a step is never named with an id', async () => {
    const { steps } = await settle([call('call'), { spanId: 'job', name: 'job 7f3a9c21e8 attempt 2' }])
    expect([steps.call.step, steps.job.step]).toEqual(['chat', 'job attempt'])
  })

  test('a trace with nothing of an agent in it has no steps', async () => {
    expect((await settle([{ spanId: 'request', name: 'GET /health' }])).rows).toEqual([])
  })
})

describe('runs', () => {
  test('a run crosses traces, with one route and its repeats folded', async () => {
    const step = (name: string, traceId: string, at: number) =>
      call(`${name}-${at}`, {
        traceId,
        ...during(at, at + 1),
        attributes: { agent_run_id: 'joined', 'step.name': name },
      })
    const { steps, total } = await settle(
      [step('answer', 'b', 9)],
      [step('plan', 'a', 0), step('look', 'a', 2), step('look', 'a', 4)],
    )
    expect(steps['answer-9'].route).toBe('plan > look > answer')
    expect(total).toMatchObject({ runs: 1, calls: 4 })
  })

  test('a run of very many traces over several days is still one run', async () => {
    const part = (index: number) =>
      call(`part-${index}`, {
        traceId: `t${index}`,
        ...during(index * 7_200, index * 7_200 + 1),
        attributes: { agent_run_id: 'endless', tenant_id: 'acme' },
      })
    const parts = Array.from({ length: 50 }, (_, index) => part(index))
    expect((await settle(parts.slice(0, 3), parts.slice(3, 40), parts.slice(40))).total).toMatchObject({
      runs: 1,
      calls: 50,
    })
  })
})

describe('what is billed', () => {
  test('a call span that sums the calls beneath it is a wrapper, and names a billed row', async () => {
    const { steps, total } = await settle([
      call('outer', { input: 2000, output: 200, ...during(0, 9) }),
      call('first', { parentId: 'outer', ...during(1, 2) }),
      call('second', { parentId: 'outer', ...during(3, 4) }),
    ])
    expect(total).toMatchObject({ calls: 2, cost_usd: '0.007' })
    expect(steps.outer).toMatchObject({
      outcome: 'wrapper',
      cost_usd: '0',
      claimed_cost_usd: '0.007',
      billed_span_id: spanIdOf('first'),
    })
  })

  test('a call with the same counts under a tool is a call of its own', async () => {
    const { total } = await settle([
      call('outer'),
      tool('ask', { parentId: 'outer' }),
      call('inner', { parentId: 'ask' }),
    ])
    expect(total.calls).toBe(2)
  })

  test('a span without counts around a call that has them is that call', async () => {
    const { total } = await settle([
      call('outer', { input: null }),
      call('inner', { parentId: 'outer', scope: 'client' }),
    ])
    expect(total).toMatchObject({ calls: 1, unpriced_calls: 0 })
  })

  test('many identical calls at once, each recorded twice, are paired one to one', async () => {
    const records = ['framework', 'client'].flatMap((scope, late) =>
      Array.from({ length: 200 }, (_, index) =>
        call(`${scope}-${index}`, { parentId: 'root', scope, ...during(late / 10, 2) }),
      ),
    )
    expect((await settle([agent('root'), ...records])).total.calls).toBe(200)
  })

  test('calls for different tenants are never copies', async () => {
    const forTenant = (name: string) => call(name, { parentId: 'root', scope: name, attributes: { tenant_id: name } })
    expect((await settle([agent('root'), forTenant('acme'), forTenant('globex')])).total.calls).toBe(2)
  })

  test.each(['first', 'last'])(
    'a richer stray that arrives %s is billed, under the labels and run of its copy',
    async (order) => {
      const home = [agent('root', { attributes: { tenant_id: 'acme' } }), call('poor', { parentId: 'root' })]
      const stray = [
        call('rich', { traceId: 'own', scope: 'client', attributes: { 'gen_ai.usage.cache_read.input_tokens': 400 } }),
      ]
      const { steps, total, trace } = await (order === 'first' ? settle(stray, home) : settle(home, stray))
      expect(total).toMatchObject({ calls: 1, runs: 1, cost_usd: '0.003' })
      expect(steps.rich).toMatchObject({ outcome: 'billed', tenant: 'acme', agent: 'root', run: trace() })
      expect(steps.poor).toMatchObject({ outcome: 'duplicate', billed_trace_id: trace('own') })
    },
  )

  test('a failed call is billed if it produced output', async () => {
    const { steps } = await settle([
      call('cut', { error: true }),
      call('refused', { error: true, output: 0, ...during(5, 6) }),
    ])
    expect([steps.cut.outcome, steps.refused.outcome]).toEqual(['billed', 'refused'])
  })

  test('a paid tool adds its fee but no call', async () => {
    const { total } = await settle([call('call'), tool('search')])
    expect(total).toMatchObject({ calls: 1, other_cost_usd: '0.005', cost_usd: '0.0085' })
  })

  test('a span that moves to another day leaves nothing behind', async () => {
    const { rows } = await settle([call('moves', during(0, 1))], [call('moves', during(86_400, 86_401))])
    expect(rows).toHaveLength(1)
  })

  test('cyclic parents are billed once each', async () => {
    const cycle = [
      agent('a', { parentId: 'b' }),
      agent('b', { parentId: 'a' }),
      call('self', { parentId: 'self' }),
      call('c', { parentId: 'b', ...during(5, 6) }),
    ]
    expect((await settle(cycle)).total.calls).toBe(2)
  })
})
