import { expect, test } from 'vitest'
import { call } from '../api/support.ts'
import { cellsOf, describeInBrowser, openPage } from '../support/browser.ts'
import { testLedger } from '../support/ledger.ts'

describeInBrowser('a line of a statement', () => {
  test('leads to its runs and no others', async () => {
    const ledger = await testLedger()
    await ledger.send([
      call('disputed', { tenant_id: 'a=b & c', agent_run_id: 'disputed' }),
      call('other-model', { tenant_id: 'a=b & c', 'gen_ai.request.model': 'gpt-4.1' }),
      call('other-tenant', { tenant_id: 'globex' }),
    ])
    const page = await openPage(ledger, '/billing?period=2026-09')
    const lines = page.getByRole('table', { name: 'Statement lines' }).getByRole('row')
    await lines.filter({ hasText: 'a=b & c' }).filter({ hasText: 'gpt-4o' }).getByRole('link').click()
    await page.getByRole('link', { name: 'disputed' }).waitFor()
    expect(await cellsOf(page.getByRole('table'))).toHaveLength(1)
  })
})
