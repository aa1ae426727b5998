import { beforeAll, describe, expect, test } from 'vitest'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, download, FORMATS, prices, records, statement, sum, textOf } from './support.ts'

const SPANS = [
  call({ id: 'a1', at: '2026-09-02', tenant: 'acme', tokens: 1_004_000, path: 'refund > triage' }),
  call({ id: 'a2', at: '2026-09-20', tenant: 'acme', tokens: 0, output: 251_000, cacheRead: 2e6, cacheWrite: 8e5 }),
  call({ id: 'b1', at: '2026-09-03', tenant: '华东物流', tokens: 1_004_000 }),
  call({ id: 'c1', at: '2026-09-04', tenant: '=cmd|calc', tokens: 4_000 }),
  call({ id: 'c2', at: '2026-09-04', tenant: '=cmd|calc', tokens: 500, model: 'mystery' }),
  call({ id: 'n1', at: '2026-09-05', tokens: 604_000, attributes: { 'user.id': 'ann' } }),
  call({ id: 'o1', at: '2026-10-05', tenant: 'acme', tokens: 2_000_000 }),
]

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger(prices())
  await ledger.send(SPANS)
})

const amounts = ({ lines }, ...keys: string[]) => lines.map((line) => [...keys.map((key) => line[key]), line.amount])

describe('without billing settings', () => {
  test('the total is rounded once, and tenants and lines add up to it', async () => {
    const september = await statement(ledger, '2026-09')
    expect(september).toMatchObject({ period: '2026-09', status: 'open', currency: 'USD', total: '4.82' })
    expect(september).toMatchObject({ cost_usd: '4.82', unpriced_calls: 1 })
    expect(amounts(september, 'tenant', 'business_path', 'model')).toEqual([
      ['=cmd|calc', 'support', 'house-1', '0.01'],
      ['=cmd|calc', 'support', 'mystery', '0.00'],
      ['acme', 'refund > triage', 'house-1', '1.01'],
      ['acme', 'support', 'house-1', '2.20'],
      ['华东物流', 'support', 'house-1', '1.00'],
      [null, 'support', 'house-1', '0.60'],
    ])
    expect(september.lines[3]).toMatchObject({
      cache_read_tokens: 2e6,
      cache_read_amount: '0.20',
      output_amount: '1.00',
    })
  })

  test.each(['tenant', 'model', 'day,agent,tenant', 'user', 'week', 'cost center', ''])(
    'by "%s" adds up',
    async (by) => {
      const { total, lines } = await statement(ledger, '2026-09', { by })
      expect([total, sum(lines.map(({ amount }) => amount))]).toEqual(['4.82', '4.82'])
    },
  )

  test('CSV opens in Excel, and its columns add up to the report', async () => {
    const file = await download(ledger, { period: '2026-09' })
    expect([...file.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf])
    const rows = records(file)
    expect(new Set(rows.map(({ tenant }) => tenant))).toEqual(
      new Set(["'=cmd|calc", 'acme', '华东物流', '(unattributed)']),
    )
    const { runs, cache_savings_usd, ...total } = (await ledger.report({ period: '2026-09' })).total
    for (const [name, value] of Object.entries(total)) expect(sum(rows.map((row) => row[name])), name).toBe(`${value}`)
  })

  test('any period can be stated, and an empty one has no lines', async () => {
    expect(await statement(ledger, 'all')).toMatchObject({ total: '6.82' })
    expect(await statement(ledger, '2026-W36')).toMatchObject({ period: '2026-08-31T00:00:00Z/2026-09-07T00:00:00Z' })
    expect(await statement(ledger, '2026-03')).toMatchObject({ total: '0.00', lines: [] })
    for (const format of FORMATS)
      expect((await download(ledger, { period: '2026-03', format })).length).toBeGreaterThan(0)
    const { headers } = await ledger.request('/export', { period: '2026-03' })
    expect(headers.get('Spanledger-Notice')).toContain('There is data from 2026-09-02 to 2026-10-05')
    const ends = await ledger.get('/export', { from: '2026-09-01', to: '2026-10-01', format: 'json' })
    expect(ends.period).toBe('2026-09')
  })

  test.each([
    [{ by: 'tenat' }, 'Did you mean \\"tenant\\"'],
    [{ by: 'hour' }, 'goes down to days'],
    [{ where: 'day=2026-09-01' }, 'Give it a period'],
    [{ currency: 'EUR' }, 'no EUR exchange rate for 2026-09'],
    [{ format: 'pdf' }, 'format'],
  ])('%o is refused', async (query, message) => {
    await expect(download(ledger, { period: '2026-09', ...query })).rejects.toThrow(message)
  })
})

describe('with markups, cost centres, a currency and spread cost', () => {
  beforeAll(() =>
    ledger.configure(`${prices()}
billing:
  currency: JPY
  exchange_rates: { JPY: { 2026-09: 150, 2026-10: 140 } }
  unattributed: spread
  markups:
    - { percent: 10 }
    - { percent: 37.5, tenant: ACME, from: 2026-09-15 }
  cost_centres:
    - { name: Platform }
    - { name: Refunds, account: "6100", tenant: [acme], business_path: refund }
`),
  )

  test('each rule applies where and when it says', async () => {
    const september = await statement(ledger, '2026-09', { by: 'tenant,cost_centre' })
    expect(september.exchange_rates).toEqual([{ month: '2026-09', rate: '150' }])
    expect(september.cost_usd).toBe('4.82')
    // acme has 3.208 of the tenants' 4.216 dollars, and so that share of the unattributed 0.604.
    expect(september.lines.filter(({ tenant }) => tenant === 'acme')).toMatchObject([
      { cost_centre: 'Platform', cost_usd: '2.204', amount_usd: '3.0305' },
      { cost_centre: 'Refunds', ledger_account: '6100', cost_usd: '1.004', amount_usd: '1.1044', amount: '166' },
      { kind: 'shared', cost_usd: '0.459590132827', amount: '95' },
    ])
    expect(september.lines.map(({ tenant }) => tenant)).not.toContain(null)
    expect([september.total, sum(september.lines.map(({ amount }) => amount))]).toEqual(['905', '905'])
    expect(JSON.stringify(september.notes)).toContain('0.604 USD was spread over a base of 4.216 USD')
    expect((await statement(ledger, '2026-09', { by: 'model' })).total).toBe('905')
    expect((await statement(ledger, '2026-09', { where: 'cost_centre=Refunds' })).total).toBe('166')
  })

  test('each month of a longer period has its own rate', async () => {
    const { lines } = await statement(ledger, 'all', { by: 'tenant' })
    expect(lines.find(({ month }) => month === '2026-10')).toMatchObject({ exchange_rate: '140', amount: '385' })
  })

  test("a tenant's statement is its part of the whole", async () => {
    const whole = await statement(ledger, '2026-09')
    for (const { tenant, total } of whole.tenants) {
      const own = await statement(ledger, '2026-09', { tenant })
      expect(own.total).toBe(total)
      expect(whole.lines.filter((line) => line.tenant === tenant)).toMatchObject(own.lines)
    }
  })

  test.each(FORMATS)('a viewer bound to a tenant sees neither others nor our margin in %s', async (format) => {
    const { key } = await ledger.post('/keys', { role: 'viewer', tenant: 'acme' })
    const ask = async (query = {}) => {
      const init = { headers: { authorization: `Bearer ${key}` } }
      const response = await ledger.request('/export', { period: '2026-09', format, ...query }, init)
      expect(response.status).toBe(200)
      return Buffer.from(await response.arrayBuffer())
    }
    const own = await ask()
    expect(own.equals(await download(ledger, { period: '2026-09', format, where: 'tenant=acme' }))).toBe(true)
    const ours =
      /华东|cmd|markup(?!-compat)|cost_?usd|our (cost|price)|37\.5|\b(2\.204|3\.208|0\.604|4\.216|1\.25)\b|6100|sha-?256/i
    for (const file of [own, await ask({ tenant: '华东物流' }), await ask({ where: 'tenant!=acme', by: 'model' })]) {
      expect(textOf(file)).not.toMatch(ours)
    }
    expect(textOf(await download(ledger, { period: '2026-09', format }))).toMatch(ours)
  })
})
