import { beforeAll, expect, test } from 'vitest'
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

describeInBrowser('the shell', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger()
    const attributes = {
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.usage.input_tokens': 1_000_000,
      business_type: 'refund',
      tenant_id: 'acme',
    }
    await ledger.send([{ spanId: 'call', attributes }])
  })

  test('shows a page that is accessible and fits a phone', async () => {
    const page = await openPage(ledger, '/?period=2026-09')
    await page.getByRole('button', { name: 'Filter' }).click()
    await page.getByRole('option', { name: 'Tenant' }).click()
    await page.keyboard.type('AC')
    await page.getByRole('option', { name: 'acme' }).click()
    await loaded(page)
    expect(await cellsOf(page.getByRole('table'))).toEqual([['refund', '1', 'new', '$2.50']])
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV' }))
    expect(records[0]?.cost_usd).toBe('2.5')
    await expectAccessible(page)
    await expectFitsPhone(page)
  })
})
