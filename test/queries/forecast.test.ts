import { beforeAll, expect, test } from 'vitest'
import { forecastMonth } from '../../queries/forecast.ts'
import { callCosting, DOLLAR_PRICES } from '../support/calls.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger(DOLLAR_PRICES)
  // From Friday 21 August to Thursday 3 September: $10 on weekdays, $2 at weekends.
  const days = Array.from({ length: 14 }, (_, day) => new Date(Date.UTC(2026, 7, 21 + day, 6)))
  await ledger.send(days.map((day) => callCosting(day.getUTCDay() % 6 === 0 ? 2 : 10, day.getTime(), { tenant: 'a' })))
})

function forecastAt(time: string, where = []) {
  const { warehouse, pipeline } = ledger.ledger
  const { settings } = pipeline.rulebook.current
  return forecastMonth({ db: warehouse.db, settings, tenant: null, now: Date.parse(time) }, where)
}

test('each day left costs what its weekday last did, and today its remaining part', async () => {
  // Half of Thursday, then 19 weekdays and 8 days of weekend.
  expect(await forecastAt('2026-09-03T12:00Z')).toEqual({
    month: '2026-09',
    spent_usd: '30',
    forecast_usd: String(30 + 5 + 19 * 10 + 8 * 2),
    basis_days: 7,
  })
})

test('a short history gives its mean, without the first day', async () => {
  const { spent_usd, forecast_usd, basis_days } = await forecastAt('2026-08-25T00:00Z')
  expect(basis_days).toBe(3)
  expect(Number(forecast_usd) - Number(spent_usd)).toBeCloseTo((7 * (2 + 2 + 10)) / 3, 9)
})

test('there is no forecast without a whole day', async () => {
  expect((await forecastAt('2026-08-22T12:00Z')).forecast_usd).toBeNull()
})

test('filters apply', async () => {
  expect((await forecastAt('2026-09-03T12:00Z', [{ dimension: 'tenant', values: ['b'] }])).forecast_usd).toBe('0')
})
