import { parse } from 'csv-parse/sync'
import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { parseUsd } from '../../pricing/money.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { periodFacts } from '../../queries/period-facts.ts'
import { callCosting, DOLLAR_PRICES } from '../support/calls.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const WEEK = { period: '2026-W38' }
const AWKWARD = `=50% O'Neil\\_青`
const sum = (amounts: string[]) => amounts.reduce((total, amount) => total + parseUsd(amount), 0n)

let ledger: TestLedger
beforeAll(async () => {
  const loading = await testLedger(DOLLAR_PRICES)
  const refund = { business_type: 'refund', 'gen_ai.agent.name': 'triage', agent_run_id: 'one' }
  await loading.send([
    callCosting(3, '2026-09-08T10:00Z', { tenant_id: 'acme', business_path: 'refund > old' }),
    callCosting(1, '2026-09-08T10:00Z', { tenant_id: 'small', business_path: 'refund > a' }),
    callCosting(9, '2026-09-08T10:00Z', { tenant_id: 'gone', business_path: 'refund > a' }),
    callCosting(8, '2026-09-08T10:00Z', { tenant_id: 'left', business_path: 'refund > a' }),
    callCosting(10, '2026-09-14T10:00Z', { ...refund, tenant_id: 'acme', business_path: 'refund > a', plan: 'pro' }),
    callCosting(5, '2026-09-16T23:30Z', { ...refund, tenant_id: 'acme', business_path: 'refund > b' }),
    callCosting(4, '2026-09-16T10:00Z', { tenant_id: AWKWARD, business_path: 'refund > b' }),
    callCosting(2, '2026-09-17T10:00Z'),
    callCosting(0.000002, '2026-09-17T10:00Z', { tenant_id: 'ACM' }),
    ...Array.from({ length: 60 }, (_, n) =>
      callCosting(n + 1, Date.UTC(2026, 9, 20) + n * 3 * 3600_000, {
        tenant_id: `t${n}`,
        business_type: `b${n % 9}`,
        'gen_ai.agent.name': `a${n % 11}`,
      }),
    ),
  ])
  ledger = await loading.reopen()
})

describe('the trend', () => {
  test('has every day, the dearest values, and the others as one', async () => {
    const { values, buckets, unit } = await ledger.get('/trend', { ...WEEK, by: 'tenant', top: 2 })
    expect([unit, values]).toEqual(['day', ['acme', AWKWARD]])
    expect(buckets.map((bucket) => [...bucket.costs_usd, bucket.other_usd].join(' '))).toEqual([
      '10 0 0',
      '0 0 0',
      '5 4 0',
      '0 0 2.000002',
      '0 0 0',
      '0 0 0',
      '0 0 0',
    ])
  })

  test('has buckets that each cost what the report for them says, in any unit and zone', async () => {
    const questions = fc.record({
      unit: fc.constantFrom('hour', 'day', 'week', 'month'),
      // Berlin's clocks go back on 25 October.
      tz: fc.constantFrom('UTC', 'Europe/Berlin', 'Asia/Kolkata', 'America/Los_Angeles'),
      by: fc.constantFrom('tenant', 'agent', 'tag.plan'),
      top: fc.integer({ min: 1, max: 9 }),
    })
    await fc.assert(
      fc.asyncProperty(questions, fc.nat(), async (question, pick) => {
        const range = { from: '2026-10-21T05:00', to: '2026-11-02', tz: question.tz }
        const { buckets } = await ledger.get('/trend', { ...question, ...range })
        expect(sum(buckets.map((bucket) => bucket.total_usd))).toBe(
          parseUsd((await ledger.report(range)).total.cost_usd),
        )
        const used = buckets.filter((bucket) => bucket.total_usd !== '0')
        const { ends, total_usd } = used[pick % used.length]
        expect((await ledger.get('/cost', { ...ends, tz: question.tz })).total.cost_usd).toBe(total_usd)
      }),
      { seed: 4, numRuns: 12 },
    )
  })

  test('refuses more buckets than can be drawn, and a time to stack by', async () => {
    await expect(ledger.get('/trend', { period: '2026', unit: 'hour' })).rejects.toThrow(/400.*over 800 hours/)
    await expect(ledger.get('/trend', { by: 'day' })).rejects.toThrow(/400.*Give a label/)
  })
})

describe('the breakdown', () => {
  const brief = ({ rows }) => rows.map((row) => [...row.values, row.cost_usd, row.previous_cost_usd])

  test('gives each row its earlier cost and its days, and keeps paths that ended', async () => {
    const answer = await ledger.get('/breakdown', WEEK)
    expect(brief(answer)).toEqual([
      ['refund > a', '10', '18'],
      ['refund > b', '9', '0'],
      [null, '2.000002', '0'],
      ['refund > old', '0', '3'],
    ])
    expect(answer.rows[1].sparkline).toEqual([0, 0, 9, 0, 0, 0, 0])
  })

  test('finds the earlier cost of a listed row that was not among the dearest then', async () => {
    const answer = await ledger.get('/breakdown', { ...WEEK, by: 'tenant', limit: 1 })
    expect([brief(answer), answer.more, answer.total.cost_usd]).toEqual([[['acme', '15', '3']], true, '21.000002'])
    const pairs = await ledger.get('/breakdown', { ...WEEK, by: 'tenant,model', limit: 1 })
    expect(brief(pairs)).toEqual([['acme', 'model-a', '15', '3']])
  })

  test('downloads whole, with text that a spreadsheet will not run', async () => {
    const response = await ledger.request('/breakdown/csv', { ...WEEK, by: 'tenant,tag.plan' })
    const records = parse(await response.text(), { columns: true, bom: true })
    expect(records.map((record) => [record.tenant, record['tag.plan'], record.cost_usd])).toEqual([
      ['acme', 'pro', '10'],
      ['acme', '', '5'],
      [`'${AWKWARD}`, '', '4'],
      ['', '', '2'],
      ['ACM', '', '0.000002'],
    ])
  })

  test('counts a run once in a branch, however many of its paths it took', async () => {
    expect(await ledger.get('/branches', WEEK)).toEqual([{ branch: 'refund', runs: 2 }])
  })
})

test('each stage of the flow, and each layer of links, adds up to the total', async () => {
  const { nodes, links } = await ledger.get('/flow', { period: '2026-10' })
  const total = parseUsd((60 * 61) / 2)
  for (const dimension of ['business_type', 'agent', 'model']) {
    expect(sum(nodes.filter((node) => node.dimension === dimension).map((node) => node.cost_usd))).toBe(total)
  }
  expect(nodes.filter((node) => node.other).map((node) => node.dimension)).toEqual(['business_type', 'agent'])
  nodes.forEach((node, place) => {
    const end = node.dimension === 'model' ? 'target' : 'source'
    expect(sum(links.filter((link) => link[end] === place).map((link) => link.cost_usd))).toBe(parseUsd(node.cost_usd))
  })
})

test('values are searched as plain text in any letter case, an exact match first', async () => {
  const search = async (text: string) =>
    (await ledger.get('/values', { ...WEEK, dimension: 'tenant', search: text })).values.map(({ value }) => value)
  expect(await search('')).toEqual(['acme', AWKWARD, null, 'ACM'])
  expect(await search('acm')).toEqual(['ACM', 'acme'])
  for (const text of ['%', "o'n", '\\_', '青']) expect(await search(text)).toEqual([AWKWARD])
  const many = await ledger.get('/values', { period: '2026-10', dimension: 'tenant' })
  expect([many.values.length, many.more]).toEqual([50, true])
  expect(await ledger.get('/tags', WEEK)).toEqual({ keys: ['plan'] })
})

test('unattributed cost stays within the filters', async () => {
  expect(await ledger.get('/unattributed', WEEK)).toEqual({ business_type: '6.000002', tenant: '2' })
  expect(await ledger.get('/unattributed', { ...WEEK, where: 'tenant=acme' })).toEqual({
    business_type: '0',
    tenant: '0',
  })
})

test.each([
  ['2026-03', { period: '2026-02' }, { period: '2026-04' }],
  ['2026-10-25', { period: '2026-10-24' }, { period: '2026-10-26' }],
  ['last-week', { from: '2026-10-12', to: '2026-10-19' }, { from: '2026-10-26', to: '2026-11-02' }],
  ['this-month', { period: '2026-09' }, null],
  ['2h', { from: '2026-10-28T08:00:00Z', to: '2026-10-28T10:00:00Z' }, null],
])('the neighbours of %s', async (period, earlier, later) => {
  const now = Date.UTC(2026, 9, 28, 12)
  const resolved = await resolvePeriod({ now }, { period, tz: 'Europe/Berlin' })
  expect(periodFacts(resolved, now)).toMatchObject({ earlier, later })
})
