import { beforeAll, beforeEach, expect, test } from 'vitest'
import { call, forgetBills, loadBill, sample, samplePath } from '../reconcile/support.ts'
import {
  cellsOf,
  describeInBrowser,
  downloadCsv,
  expectAccessible,
  expectFitsPhone,
  openPage,
} from '../support/browser.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const PATH = '/billing?tab=reconcile'

describeInBrowser('reconciling bills', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger()
    await ledger.send([
      call('2026-09-01', 'gpt-5-mini', [41_250_300, 12_800_000, 0, 6_120_450]),
      call('2026-09-03', 'gpt-5-mini', [30_000_000, 0, 0, 5_740_020]),
    ])
  })
  beforeEach(() => forgetBills(ledger))

  test('shows the gaps of chosen bills, and removes one', async () => {
    const page = await openPage(ledger, PATH)
    await page.getByText('No bill is loaded').waitFor()
    const names = ['openai-costs.page1.json', 'openai-dashboard-cost.csv']
    await page.locator('input[type=file]').setInputFiles(names.map(samplePath))
    await page.getByRole('figure', { name: 'Billed' }).getByText('$44.08').waitFor()

    const gaps = page.getByRole('table', { name: 'Gaps by day and model' })
    expect((await cellsOf(gaps)).map((cells) => cells.slice(2))).toEqual([
      ['gpt-5-mini', '$22.87', '$22.87', '$0.00', 'Matches'],
      ['gpt-5-mini', '$21.21', '$18.98', '+$2.23', expect.stringContaining('Token counts differ')],
    ])
    await page.getByRole('radio', { name: 'Gaps only' }).check()
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV: Gaps by day and model' }))
    expect(records).toMatchObject([{ day: '2026-09-03', gap_usd: '2.225025' }])
    await page.getByRole('table', { name: 'Loaded bills' }).getByText('Replaced').waitFor()
    await expectAccessible(page)

    page.once('dialog', (dialog) => dialog.accept())
    await page.getByRole('button', { name: 'Remove openai-dashboard-cost.csv' }).click()
    await page.getByRole('figure', { name: 'Billed' }).getByText('$22.87').waitFor()
    await expectFitsPhone(page)
  })

  test('asks about an ambiguous bill that is dropped, and keeps the month in the URL', async () => {
    await loadBill(ledger, sample('openai-dashboard-cost.csv'))
    const page = await openPage(ledger, PATH, { expectedErrors: /status of 400/ })
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer()
      transfer.items.add(new File(['date;model;amount\n01/10/2026;gpt-4o;7,50'], '十月<b>账单.csv'))
      return transfer
    })
    await page.getByRole('region', { name: 'Add bills' }).dispatchEvent('drop', { dataTransfer })
    expect(await page.getByRole('alert').textContent()).toContain('十月<b>账单.csv Line 2: "01/10/2026" can mean')
    await page.getByLabel('Dates').selectOption('day-first')
    await page.getByRole('button', { name: 'Load again' }).click()
    await page.getByRole('figure', { name: 'Billed' }).getByText('$51.58').waitFor()

    await page.getByLabel('Days', { exact: true }).selectOption('October 2026')
    await page.reload()
    await page.getByRole('figure', { name: 'Billed' }).getByText('$7.50').waitFor()
  })
})
