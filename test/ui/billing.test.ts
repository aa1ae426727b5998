import { beforeAll, expect, test } from 'vitest'
import { call, prices } from '../billing/support.ts'
import {
  cellsOf,
  describeInBrowser,
  downloadCsv,
  expectAccessible,
  expectFitsPhone,
  loaded,
  openPage,
} from '../support/browser.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

describeInBrowser('the billing page', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(`${prices()}
billing: { currency: EUR, exchange_rates: { EUR: { 2026-09: 0.9, 2026-10: 0.8 } }, markups: [{ percent: 10 }] }`)
    await ledger.send([
      call({ id: 'a', at: '2026-09-10', tenant: 'acme', tokens: 100e6 }),
      call({ id: 'b', at: '2026-09-11', tenant: '华东物流', tokens: 10e6, output: 10e6 }),
      call({ id: 'c', at: '2026-09-12', tenant: 'acme', tokens: 5, model: 'mystery' }),
    ])
  })

  test('previews, groups and downloads a statement, whole and for one tenant', async () => {
    const page = await openPage(ledger, '/billing?period=2026-09')
    const total = page.getByRole('figure', { name: 'Total' })
    expect(await total.textContent()).toContain('€148.50Open1 USD = 0.9 EUR')
    expect(await cellsOf(page.getByRole('table', { name: 'Statement by tenant' }))).toEqual([
      ['acme', '€99.00', '100M €99.00', '€0.00', '€0.00', '€0.00', '2'],
      ['华东物流', '€49.50', '10M €9.90', '€0.00', '€0.00', '10M €39.60', '1'],
    ])
    await expectAccessible(page)

    await page.getByRole('button', { name: 'Group by' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Model' }).click()
    await page.keyboard.press('Escape')
    await page.getByRole('table', { name: 'Statement by tenant' }).getByRole('link', { name: '华东物流' }).click()
    await total.getByText('€49.50').waitFor()
    expect(await page.getByRole('figure', { name: 'Our cost' }).count()).toBe(0)
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV', exact: true }))
    expect(records).toMatchObject([{ tenant: '华东物流', business_path: 'support', amount: '49.50' }])
    expect(Object.keys(records[0])).not.toContain('model')

    const [printable] = await Promise.all([page.context().waitForEvent('page'), page.getByText('Print').click()])
    expect(await printable.locator('.due').textContent()).toBe('Total49.50 EUR')
    await expectFitsPhone(page)
  })

  test('closes a month, shows what came late as an adjustment, and reopens it', async () => {
    const page = await openPage(ledger, '/billing?period=2026-09')
    await page.getByRole('button', { name: 'Close September 2026' }).click()
    await page.getByLabel('Close despite 1 unpriced call').check()
    await page.getByRole('button', { name: 'Close the month' }).click()
    await page.getByText('Closed by local').waitFor()

    await ledger.send([call({ id: 'd', at: '2026-09-13', tenant: 'acme', tokens: 1e6 })])
    await page.getByRole('button', { name: 'Next period' }).click()
    await page.getByRole('figure', { name: 'Adjustments' }).getByText('€0.99').waitFor()
    await loaded(page)
    expect((await cellsOf(page.getByRole('table', { name: 'Statement lines' })))[0]).toContain('Adjusts 2026-09')

    await page.goBack()
    await page.getByRole('button', { name: 'Reopen September 2026' }).click()
    await page.getByLabel('Note for the record').fill('late spans')
    await page.keyboard.press('Enter')
    await page.getByRole('figure', { name: 'Total' }).getByText('€149.49').waitFor()
    await page.getByRole('radio', { name: 'Months' }).check()
    expect((await cellsOf(page.getByRole('table', { name: 'Close history' }))).map((cells) => cells.slice(1))).toEqual([
      ['Reopen', 'September 2026', 'local', 'late spans', '€148.50'],
      ['Close', 'September 2026', 'local', '–', '€148.50'],
    ])
  })

  test('says which exchange rate is missing', async () => {
    const page = await openPage(ledger, '/billing?period=2026-08', { expectedErrors: /status of 400/ })
    expect(await page.getByRole('alert').textContent()).toContain('no EUR exchange rate for 2026-08')
  })
})
