import { beforeAll, describe, expect, test } from 'vitest'
import { budgetProgress } from '../../alerts/budgets/progress.ts'
import { present } from '../../alerts/finding.ts'
import { listAlerts } from '../../alerts/list.ts'
import { watchSpend } from '../../alerts/live/spend-watch.ts'
import { dueDigest } from '../../alerts/rules/digest.ts'
import { Outbox } from '../../alerts/webhooks/outbox.ts'
import { forecastMonth } from '../../queries/forecast.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, contextOf, DAY, MINUTE, PRICES } from './support.ts'

/** Wednesday noon. Before it, acme spent $8 and zeta $2 on each of fifteen days. */
const NOW = Date.parse('2026-09-16T12:00:00Z')
const LIVE = [{ version: 1, from: NOW, live: true }]

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger(PRICES)
  const spend = (tenant_id: string, startMs: number, dollars: number) =>
    call(`${tenant_id} ${startMs}`, 'c', startMs, dollars, { tenant_id, business_type: 'faq', user_tier: 'pro' })
  const days = Array.from({ length: 15 }, (_, back) => NOW - (back + 1) * DAY)
  await ledger.send([
    ...days.flatMap((at) => [spend('acme', at, 8), spend('zeta', at, 2)]),
    spend('acme', NOW - 60 * MINUTE, 4),
    spend('zeta', NOW - 5 * MINUTE, 21),
    call('nobody', 'c', NOW - DAY, 0, { 'gen_ai.request.model': 'unheard-of', 'gen_ai.usage.input_tokens': 9 }),
  ])
})

const budgets = (...entries: string[]) =>
  `alerts: { daily_spend: off }\nbudgets: [${entries.map((each) => `{${each}}`)}]`
const summaries = (findings: { summary: string }[]) => findings.map(({ summary }) => summary)

describe('budgets', () => {
  test('progress is exact, and the forecast is the month-end forecast', async () => {
    const context = contextOf(ledger, NOW, budgets('name: All, amount_usd: 300'))
    const [budget] = await budgetProgress(context, 10)
    expect(budget?.lines).toMatchObject([
      { spent_usd: '175', forecast_usd: '320', state: 'at_risk', unpriced_calls: 1 },
    ])
    expect((await forecastMonth(context, [])).forecast_usd).toBe('320')
  })

  test('each tenant has the amount, on any filter', async () => {
    const text = budgets('name: Each, amount_usd: 25, period: week, per_tenant: true, where: { tag.user_tier: pro }')
    const [budget] = await budgetProgress(contextOf(ledger, NOW, text), 10)
    expect(budget).toMatchObject({ from: '2026-09-14T00:00:00Z', line_count: 2, over_count: 1 })
    expect(budget?.lines).toMatchObject([
      { tenant: 'zeta', spent_usd: '25', forecast_usd: '34', state: 'over', threshold_reached: '100' },
      { tenant: 'acme', spent_usd: '20', forecast_usd: '56', state: 'at_risk', threshold_reached: '80' },
    ])
  })

  test("periods follow the settings' time zone", async () => {
    const text = `timezone: Pacific/Kiritimati\n${budgets('name: A, amount_usd: 500, period: week, where: tenant=acme')}`
    const [budget] = await budgetProgress(contextOf(ledger, NOW, text), 10)
    expect(budget).toMatchObject({ from: '2026-09-13T10:00:00Z', lines: [{ tenant: 'acme', spent_usd: '28' }] })
  })

  test('only a threshold that live spans reached fires, and of several the highest', async () => {
    const text = budgets('name: Each, amount_usd: 25, period: week, per_tenant: true')
    expect(summaries(await watchSpend(contextOf(ledger, NOW, text), LIVE))).toEqual([
      'zeta reached 100% of the budget "Each" for the week of 2026-09-14: $25.00 of $25.00 (100%).',
    ])
    expect(await watchSpend(contextOf(ledger, NOW + 20 * MINUTE, text), LIVE)).toEqual([])
  })

  test('history has the day on which each threshold was reached', async () => {
    const context = contextOf(ledger, NOW, budgets('name: Acme, amount_usd: 100, where: tenant=acme'))
    const range = { from: NOW - 30 * DAY, to: NOW }
    expect((await listAlerts(context, ledger.ledger.warehouse, { range, limit: 10 })).alerts).toMatchObject([
      { at: '2026-09-13T00:00:00Z', threshold: '100', value: '104', tenant: 'acme', status: 'history' },
      { at: '2026-09-10T00:00:00Z', threshold: '80', value: '80' },
    ])
  })
})

test('a day far above its norm fires while it is live', async () => {
  const text = 'alerts: { daily_spend: { by: tenant } }'
  expect(summaries(await watchSpend(contextOf(ledger, NOW, text), LIVE))).toEqual([
    'Spend reached $25.00 on 2026-09-16; its norm is $10.00 a day.',
    'Spend for tenant zeta reached $21.00 on 2026-09-16; its norm is $2.00 a day.',
  ])
  expect(await watchSpend(contextOf(ledger, NOW + 20 * MINUTE, text), LIVE)).toEqual([])
})

test("the digest carries last week's explanation, from Monday morning and once", async () => {
  const at = (time: string, digest = true) =>
    dueDigest(contextOf(ledger, Date.parse(time), `alerts: {digest: ${digest}}`))
  expect(await at('2026-09-14T08:59Z')).toEqual([])
  expect(await at('2026-09-16T09:00Z')).toEqual([])
  expect(await at('2026-09-14T09:00Z', false)).toEqual([])
  const due = await at('2026-09-14T09:00Z')
  const { summary } = await ledger.get('/explain', { period: '2026-W37' })
  expect(due).toMatchObject([{ value: '70', summary: ['The week of 2026-09-07:', ...summary].join('\n') }])
  expect(due.map((digest) => present(digest, '').url)).toEqual(['/?from=2026-09-07&to=2026-09-14'])
  await new Outbox(ledger.ledger.warehouse, []).fire(due)
  expect(await at('2026-09-15T09:00Z')).toEqual([])
  expect(await at('2026-09-21T09:00Z')).toHaveLength(1)
})
