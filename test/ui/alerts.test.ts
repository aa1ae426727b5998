import { beforeAll, expect, test } from 'vitest'
import { call, DAY, PRICES, run, watchOf } from '../alerts/support.ts'
import {
  cellsOf,
  describeInBrowser,
  downloadCsv,
  expectAccessible,
  expectFitsPhone,
  loaded,
  openPage,
} from '../support/browser.ts'
import { setClock } from '../support/clock.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

setClock()

describeInBrowser('the alerts page', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(`${PRICES}budgets:
  - { name: Refunds, amount_usd: 10, where: business_type=refund }
  - { name: Each tenant, amount_usd: 100, per_tenant: true }`)
    const now = Date.now() - 1_000
    const tenants = ['青禾零售', '<b>acme</b>', 'c', 'd', 'e', 'f', 'g']
    await ledger.send([
      ...tenants.map((tenant_id, index) => call(tenant_id, 'c', now, 7 - index, { tenant_id })),
      call('refund', 'c', now, 12.5, { business_type: 'refund' }),
      ...run('old/1', 31, now - 9 * DAY, { business_type: 'faq' }),
    ])
  })

  test("shows the budgets' progress, and tells what fired from history", async () => {
    await watchOf(ledger).turn()
    const page = await openPage(ledger, '/alerts')
    const refunds = await page.getByRole('region', { name: 'Refunds' }).innerText()
    expect(refunds).toMatch(/Over\s+\$12\.50 of \$10\.00\s+125%/)

    const tenants = page.getByRole('table', { name: 'Each tenant' })
    expect((await cellsOf(tenants)).slice(0, 2).map((cells) => cells.slice(0, 4))).toEqual([
      ['青禾零售', '7.0%', '', '$7.00'],
      ['<b>acme</b>', '6.0%', '', '$6.00'],
    ])
    expect((await downloadCsv(page.getByRole('button', { name: 'Download CSV: Each tenant' }))).records).toHaveLength(7)
    await page.getByRole('link', { name: 'Show all 7' }).click()
    await expect.poll(() => cellsOf(tenants)).toHaveLength(7)

    const alerts = page.getByRole('table', { name: 'Alerts' })
    expect((await cellsOf(alerts)).map((cells) => [cells[1], cells[4]])).toEqual([
      ['Budget', 'Fired'],
      ['Steps per run', 'History'],
    ])
    await expectAccessible(page)

    await page.getByRole('combobox', { name: 'Rule' }).selectOption('steps_per_run')
    await loaded(page)
    await expect.poll(() => cellsOf(alerts)).toHaveLength(1)
    expect(page.url()).toContain('rule=steps_per_run')
    const link = alerts.getByRole('link', { name: 'A run reached 31 steps on faq; the limit is 25.' })
    expect(await link.getAttribute('href')).toBe('/runs/old%2F1')
    await expectFitsPhone(page)
  })

  test('says what to do when there is nothing to show', async () => {
    await ledger.configure(PRICES)
    const page = await openPage(ledger, '/alerts?period=2020-01')
    expect(await page.getByRole('main').innerText()).toMatch(/No budgets yet.*No alerts in this period/s)
  })
})
