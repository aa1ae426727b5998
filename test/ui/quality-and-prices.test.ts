import { beforeAll, expect, test } from 'vitest'
import {
  cellsOf,
  describeInBrowser,
  downloadCsv,
  expectAccessible,
  expectFitsPhone,
  openPage,
} from '../support/browser.ts'
import { callCosting } from '../support/calls.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

describeInBrowser('data quality and prices', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger('prices: [{ model: model-a, rates: { input: 1, cache_read: 0.03125, output: 2 } }]')
    const labels = { business_type: 'refund', 'gen_ai.agent.name': 'triage' }
    await ledger.send([
      callCosting(3, '2026-09-15T10:00Z', { ...labels, tenant_id: 'acme' }),
      callCosting(2, '2026-09-15T11:00Z', labels),
      callCosting(1, '2026-09-15T12:00Z', { ...labels, tenant_id: 'acme', 'gen_ai.request.model': 'homegrown' }),
    ])
  })

  test('data quality says what is missing, and gives the fix', async () => {
    const page = await openPage(ledger, '/quality')
    expect(await page.getByRole('figure', { name: 'Calls priced' }).textContent()).toContain('66.7%1 of 3 unpriced')
    expect(await page.getByRole('figure', { name: 'with a tenant' }).textContent()).toContain('66.7%$2.00 has none')
    expect(await page.locator('pre').first().textContent()).toContain('homegrown')
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV' }))
    expect(records[0]).toMatchObject({ kind: 'unpriced_model', calls: '1', at_stake_usd: '' })
    await expectAccessible(page)
    await expectFitsPhone(page)
  })

  test('prices shows each rate whole, never prices the unknown at zero, and looks a model up', async () => {
    const page = await openPage(ledger, '/prices')
    const rows = await cellsOf(page.getByRole('table'))
    expect(rows.map((row) => [row[0], row[2], row[4], row[5], row.at(-1)])).toEqual([
      ['homegrown', 'No price', '–', '–', '–'],
      ['model-a', 'Your price', '$1.00', '$0.03125', '$5.00'],
    ])
    await page.getByLabel('Model', { exact: true }).fill('gpt-4o-2024-08-06')
    await page.keyboard.press('Enter')
    await page
      .getByRole('table', { name: 'Rates looked up' })
      .getByRole('row', { name: /\$2\.50 \$1\.25/ })
      .waitFor()
    await expectAccessible(page)
    await expectFitsPhone(page)
  })
})
