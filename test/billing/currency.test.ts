import { beforeAll, expect, test } from 'vitest'
import { parseSettings } from '../../config/parse.ts'
import { displayAmount, displayMoney } from '../../text/money.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, prices } from './support.ts'

let ledger: TestLedger

beforeAll(async () => {
  ledger = await testLedger(`${prices()}
billing:
  currency: eur
  exchange_rates:
    EUR: { 2026-09: 0.9, 2026/10: 0.8 }
    jpy: { 2026-9: 150 }
`)
  await ledger.send([
    call({ id: 'a', at: '2026-09-30T23:00Z', tenant: 'acme', tokens: 3_000_000 }),
    call({ id: 'b', at: '2026-10-01T01:00Z', tenant: 'acme', tokens: 1_000_001 }),
    call({ id: 'c', at: '2026-10-02T01:00Z', tokens: 2_000_000 }),
  ])
})

test('each month is converted at its own rate, and the rows add up', async () => {
  const report = await ledger.report({ by: 'tenant', currency: 'eur' })
  expect(report.rows.map((row) => row.cost)).toEqual(['3.5000008', '1.6'])
  expect(report).toMatchObject({ currency: 'EUR', total: { cost: '5.1000008', cost_usd: '6.000001' } })
  expect(report.exchange_rates).toEqual([
    { month: '2026-09', rate: '0.9' },
    { month: '2026-10', rate: '0.8' },
  ])
  const dearest = { tenant: '3.5000008', hour: '2.7', month: '2.4000008', 'week,tenant': '3.5000008' }
  for (const [by, cost] of Object.entries(dearest)) {
    const limited = await ledger.report({ by, currency: 'EUR', limit: 1 })
    expect(limited.total.cost).toBe('5.1000008')
    expect(limited.rows[0].cost).toBe(cost)
  }
  expect((await ledger.report({ by: 'tenant', currency: 'EUR', limit: 1 })).other.cost).toBe('1.6')
  expect((await ledger.report({ by: '', currency: 'EUR' })).total.cost).toBe('5.1000008')
  expect((await ledger.report({ currency: 'EUR', tz: 'Asia/Tokyo' })).total.cost).toBe('4.8000008')
})

test('a month with cost needs a rate', async () => {
  expect((await ledger.report({ currency: 'JPY', period: '2026-09' })).total.cost).toBe('450')
  await expect(ledger.report({ currency: 'JPY' })).rejects.toThrow('no JPY exchange rate for 2026-10')
  await expect(ledger.report({ currency: 'RMB' })).rejects.toThrow('ISO 4217')
  expect((await ledger.report({ currency: 'JPY', period: '2026-03' })).total.cost).toBe('0')
})

test('the configured currency can be asked for', async () => {
  expect(await ledger.get('/currency')).toEqual({ currency: 'EUR', available: ['USD', 'EUR', 'JPY'] })
})

test('amounts are shown in their currency', () => {
  expect([displayMoney('1234.5', 'EUR'), displayMoney('0.02043', 'CNY'), displayMoney('1234.5', 'JPY')]).toEqual([
    '€1,234.50',
    'CN¥0.0204',
    '¥1,235',
  ])
  expect([displayMoney('0.3', 'JPY'), displayAmount('-0.50', 'USD')]).toEqual(['¥0.3', '-$0.50'])
})

test.each([
  ['exchange_rates: { EUR: { 2026-09: 0 } }', 'above zero'],
  ['exchange_rates: { EUR: { September: 1 } }', 'written like 2026-09'],
  ['exchange_rates: { EURO: { 2026-09: 1 } }', 'ISO 4217'],
  ['exchange_rates: { EUR: { 2026-09: "0,92" } }', 'written like 1250.75'],
  ['markups: [{ percent: 1.00000001 }]', 'at most 6 decimals'],
  ['markups: [{ percent: lots }]', 'written like 15'],
])('the settings refuse %s', (line, message) => {
  expect(() => parseSettings(`billing:\n  ${line}`, 'a.yaml')).toThrow(message)
})
