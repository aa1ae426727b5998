import type { Page } from 'playwright-core'
import { beforeAll, expect, test } from 'vitest'
import {
  cellsOf,
  describeInBrowser,
  downloadCsv,
  expectAccessible,
  expectFitsPhone,
  openPage,
} from '../support/browser.ts'
import { callCosting, DOLLAR_PRICES } from '../support/calls.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const AWKWARD = '<b>50%25 & "co"</b>=+青'

function expectRows(page: Page, ...columns: number[]) {
  const rows = async () => (await cellsOf(page.getByRole('table'))).map((row) => columns.map((at) => row[at]).join(' '))
  return expect.poll(rows)
}

describeInBrowser('explore', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(DOLLAR_PRICES)
    const run = { agent_run_id: 'one', tenant_id: 'acme', plan: 'pro' }
    await ledger.send([
      callCosting(5, '2026-09-08T10:00Z', { business_path: 'refund > old' }),
      callCosting(1, '2026-09-14T10:00Z', { ...run, business_path: 'refund > triage' }),
      callCosting(6, '2026-09-14T10:01Z', { ...run, business_path: 'refund > triage > policy' }),
      callCosting(3, '2026-09-17T10:00Z', { tenant_id: AWKWARD, business_path: 'refund > triage > policy' }),
      callCosting(2, '2026-09-17T10:00Z', { 'gen_ai.usage.output_tokens': 250_000 }),
      callCosting(0.000002, '2026-07-01T10:00Z', { tenant_id: 'tiny' }),
      ...Array.from({ length: 2000 }, () =>
        callCosting(1000, '2026-07-01T10:00Z', { tenant_id: 'huge', agent_run_id: 'long' }),
      ),
      ...Array.from({ length: 10_000 }, (_, n) =>
        callCosting((n + 1) / 100, '2026-08-12T10:00Z', { tenant_id: `t${n}` }),
      ),
    ])
  })

  test('business paths open as a tree whose branches add up', async () => {
    const page = await openPage(ledger, '/explore?period=2026-W38')
    // The label, cost, change, runs and output cost.
    await expectRows(page, 0, 1, 3, 5, 10).toEqual([
      'refund $10.00 +100% 2 $0.00',
      'triage $10.00 new 2 $0.00',
      'policy $9.00 new 2 $0.00',
      'Own calls $1.00 new 1 $0.00',
      'old $0.00 −100% 0 $0.00',
      '(unattributed) $2.50 new 1 $0.50',
    ])
    await page.getByRole('button', { name: 'Rows under refund > triage' }).click()
    await page.reload()
    await expectRows(page, 0).toEqual(['refund', 'triage', 'old', '(unattributed)'])
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV' }))
    expect(records.map((record) => [record.business_path, record.cost_usd])).toEqual([
      ['refund > triage > policy', '9'],
      ['', '2.5'],
      ['refund > triage', '1'],
      ['refund > old', '0'],
    ])
    await expectAccessible(page)
    await expectFitsPhone(page)
  })

  test('groups by a tag and a second level; rows and bars narrow the view, and back undoes it', async () => {
    const page = await openPage(ledger, '/explore?period=2026-W38')
    await page.getByLabel('Group by').selectOption('tag.plan')
    await page.getByLabel('Then by').selectOption('tenant')
    const grouped = ['pro $7.00', 'acme $7.00', '(unattributed) $5.50', `${AWKWARD} $3.00`, '(unattributed) $2.50']
    await expectRows(page, 0, 1).toEqual(grouped)

    await page.getByRole('table').getByRole('link', { name: AWKWARD }).click()
    await expectRows(page, 0, 1).toEqual(['refund $3.00', 'triage $3.00', 'policy $3.00'])
    expect(new URL(page.url()).searchParams.getAll('where')).toEqual(['tag.plan=', `tenant=${AWKWARD}`])
    await page.goBack()
    await expectRows(page, 0, 1).toEqual(grouped)

    const monday = page.locator('.recharts-bar rect[fill="var(--series-0)"]')
    await monday.hover()
    await expect.poll(() => page.locator('.chart-tooltip').textContent()).toMatch(/^14 Sept? 2026pro\$7.00Total\$7.00$/)
    await monday.click()
    await expectRows(page, 0, 1).toEqual(['pro $7.00', 'acme $7.00'])
    await page.getByRole('radio', { name: 'Hour', checked: true }).waitFor()
  })

  test('10,000 tenants scroll, sort, download whole, and are found from the keyboard', async () => {
    const page = await openPage(ledger, '/explore?period=2026-08&by=tenant')
    expect(await page.locator('tbody tr').count()).toBeLessThan(60)
    await page.locator('.table-scroller').press('End')
    await page.getByRole('row', { name: /^t0 \$0\.01 / }).waitFor()

    await page.getByRole('button', { name: 'Tenant', exact: true }).click()
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV' }))
    expect([records.length, records[2]?.tenant, records[9999]?.cost_usd]).toEqual([10_000, 't2', '100'])

    await page.getByRole('button', { name: 'Filter' }).press('Enter')
    await page.getByPlaceholder('Filter by').fill('tenant')
    await page.getByRole('option', { name: 'Tenant', selected: true }).and(page.locator('[cmdk-item]')).waitFor()
    await page.keyboard.press('Enter')
    await page.getByPlaceholder('Search tenant').fill('T41')
    await page.getByRole('option', { name: /^t41 /, selected: true }).waitFor()
    await page.keyboard.press('Enter')
    await expectRows(page, 0, 1).toEqual(['t41 $0.42'])
  })

  test('amounts from $0.000002 to $2,000,000 are shown whole', async () => {
    const page = await openPage(ledger, '/explore?period=2026-07&by=tenant')
    await expectRows(page, 0, 1, 6).toEqual(['huge $2,000,000.00 $2,000,000.00', 'tiny $0.000002 $0.000002'])
    const cut = await page
      .locator('.numeric, .stat')
      .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent))
    expect(cut).toEqual([])
  })

  test('a table that lists only its dearest rows says so, and still downloads whole', async () => {
    const page = await openPage(ledger, '/explore?period=2026-W38&by=model')
    await page.route('**/api/v1/breakdown?*', (route) => route.continue({ url: `${route.request().url()}&limit=2` }))
    await page.getByLabel('Group by').selectOption('tenant')
    await page.getByText('The 2 dearest rows are listed').waitFor()
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV' }))
    expect(records.map(({ cost_usd }) => cost_usd)).toEqual(['7', '3', '2.5'])
  })
})
