import { expect, test } from 'vitest'
import { budgetProgress } from '../../alerts/budgets/progress.ts'
import { listAlerts } from '../../alerts/list.ts'
import { demoSettings } from '../../demo/settings.ts'
import { setClock } from '../support/clock.ts'
import { demoSpans } from '../support/demo.ts'
import { testLedger } from '../support/ledger.ts'
import { call, contextOf, DAY, PRICES, run, toolCalls, watchOf } from './support.ts'

setClock()

test('history follows late spans and changed rules, and judges a run across midnight once', async () => {
  const ledger = await testLedger(PRICES)
  const midnight = Date.parse('2026-09-15T00:00:00Z')
  const listed = async (query = {}) =>
    (await ledger.get('/alerts', { period: 'all', ...query })).alerts.map(({ run, value }: never) => [run, value])
  expect(await listed()).toEqual([])
  await ledger.send([...run('night', 20, midnight - 10), ...run('day', 30, midnight + DAY / 2)])
  expect(await listed()).toEqual([['day', '30']])
  await ledger.send(run('night', 10, midnight + 1_000, {}, 'second trace'))
  expect(await listed()).toEqual([
    ['day', '30'],
    ['night', '30'],
  ])
  expect(await listed({ period: '2026-09-14' })).toEqual([['night', '30']])
  expect(await listed({ rule: 'budget' })).toEqual([])
  await ledger.configure(`${PRICES}alerts: { steps_per_run: 30 }`)
  expect(await listed()).toEqual([])
  await ledger.close()
})

test("a tenant's viewer sees only that tenant's alerts and budgets", async () => {
  const ledger = await testLedger(`${PRICES}budgets:
  - { name: All, amount_usd: 1 }
  - { name: Acme, amount_usd: 1, where: tenant=acme }
  - { name: Zeta, amount_usd: 1, where: tenant=zeta }
  - { name: Pair, amount_usd: 1, where: [tenant=acme, tenant=zeta] }
  - { name: Each, amount_usd: 1, per_tenant: true, where: tenant!=zeta-trial }`)
  const now = Date.now() - 1_000
  await ledger.send([
    ...['acme', 'zeta'].flatMap((tenant_id) => [
      ...run(`${tenant_id} live`, 30, now, { tenant_id }),
      ...run(`${tenant_id} past`, 30, now - 2 * DAY, { tenant_id }),
      call(tenant_id, 'c', now, 2, { tenant_id }),
    ]),
    ...toolCalls('search', 100, 0, now - DAY),
    ...toolCalls('search', 10, 10, now),
  ])
  await watchOf(ledger).turn()
  expect((await ledger.get('/alerts')).counts).toEqual({ steps_per_run: 4, budget: 6, tool_failures: 1 })

  const { key } = await ledger.post('/keys', { role: 'viewer', tenant: 'acme' })
  const ask = (path: string, method = 'GET') =>
    ledger.request(path, {}, { method, headers: { authorization: `Bearer ${key}` } })
  const [alerts, budgets] = [await (await ask('/alerts')).text(), await (await ask('/budgets')).text()]
  expect(JSON.parse(alerts).counts).toEqual({ steps_per_run: 2, budget: 2 })
  expect(JSON.parse(budgets).budgets).toMatchObject([{ name: 'Acme' }, { name: 'Each', line_count: 1 }])
  expect(alerts + budgets).not.toMatch(/zeta/i)
  expect((await ask('/alerts/test', 'POST')).status).toBe(403)
  await ledger.close()
})

test("the demo's incidents are listed, with one budget over and one nearly spent", async () => {
  const now = Date.parse('2026-09-21T10:00:00Z')
  const ledger = await testLedger(demoSettings(now))
  const { warehouse } = ledger.ledger
  await ledger.send(demoSpans(now, (at) => at > now - 23 * DAY))
  const context = contextOf(ledger, now)
  const { alerts, counts } = await listAlerts(context, warehouse, {
    range: { from: now - 15 * DAY, to: now },
    limit: 500,
  })
  expect(Object.keys(counts)).toHaveLength(7)
  const days = (rule: string, subject: string) =>
    alerts.filter((alert) => alert.rule === rule && alert.subject === subject).map(({ at }) => at.slice(0, 10))
  expect(days('tool_failures', 'track_shipment')).toEqual(['2026-09-17'])
  expect(days('daily_spend', 'refund > triage > policy')).toEqual(['2026-09-15'])
  const used = (await budgetProgress(context, 1)).map(({ lines }) => lines[0]?.used)
  expect(used.slice(0, 2)).toEqual([expect.closeTo(1.18, 1), expect.closeTo(0.92, 1)])
})
