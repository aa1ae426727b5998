import type { Page } from 'playwright-core'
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
import { callCosting, DOLLAR_PRICES } from '../support/calls.ts'
import { setClock } from '../support/clock.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

setClock()

const LONG_NAME =
  '青禾零售集团有限公司华东区域客户服务与售后支持中心 The Greater Wexcombe Agricultural Supply Co-operative'
const figure = (page: Page, name: string) => page.getByRole('figure', { name, exact: true }).textContent()

describeInBrowser('the overview', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(`${DOLLAR_PRICES}billing: { currency: EUR, exchange_rates: { EUR: { 2026-09: 0.5 } } }`)
    const refund = { business_type: 'refund', 'gen_ai.agent.name': 'policy', tenant_id: LONG_NAME }
    const search = { business_type: 'search', 'gen_ai.agent.name': 'finder' }
    await ledger.send([
      callCosting(10, '2026-09-08T10:00Z', refund),
      callCosting(30, '2026-09-15T10:00Z', refund),
      // $1 of plain input, and $1 for cached input that would have cost $10.
      callCosting(11, '2026-09-16T10:00Z', { ...search, 'gen_ai.usage.cache_read.input_tokens': 10_000_000 }),
      callCosting(1, '2026-09-16T11:00Z', { business_type: 'faq', 'gen_ai.request.model': 'homegrown' }),
    ])
  })

  test('gives the figures, the reasons, the flow and the paths', async () => {
    const page = await openPage(ledger, '/?period=2026-W38')
    await expect.poll(() => figure(page, 'Total cost')).toBe('Total cost$32.00€16.00 in EUR')
    expect(await figure(page, 'Change')).toBe('Change+$22.00+220%from $10.00 the period before')
    expect(await figure(page, 'Cost per run')).toBe('Cost per run$10.67+6.7%3 runs')
    expect(await figure(page, 'Cache savings')).toBe('Cache savings$9.0022% off the uncached cost')
    expect(await page.getByRole('note').textContent()).toContain(
      '1 call has no price and is not in the total. $2.00 (6.3%) has no tenant.',
    )

    const why = page.getByRole('region', { name: 'Why it changed' })
    expect(await why.textContent()).toContain('Up $22.00 (220%)')
    expect(await why.locator('svg text').allTextContents()).toEqual([
      ...['Period before', 'More tokens per call', 'New paths', 'This period'],
      ...['$10.00', '+$20.00', '+$2.00', '$32.00'],
    ])
    expect(
      await page.getByRole('region', { name: 'Where the money flows' }).getByRole('link').allTextContents(),
    ).toEqual([...['refund $30.00', 'search $2.00', 'policy $30.00', 'finder $2.00', 'model-a $32.00']])
    expect(await cellsOf(page.getByRole('table'))).toEqual([
      ['refund > policy', '$30.00', '94%', '+200%', '', '1', '$30.00'],
      ['search > finder', '$2.00', '6.3%', 'new', '', '1', '$2.00'],
      ['faq', 'Unpriced', '0%', '–', '', '1', '–'],
    ])

    const swatches = page.locator('.label[title="search > finder"] .swatch')
    const colours = await swatches.evaluateAll((all) => all.map((swatch) => getComputedStyle(swatch).backgroundColor))
    expect([colours.length, new Set(colours).size]).toEqual([2, 1])

    const { records } = await downloadCsv(page.getByRole('button', { name: 'September 2026 CSV' }))
    expect(records.map(({ tenant }) => tenant)).toContain(LONG_NAME)

    await page.getByRole('radiogroup', { name: 'Stack by' }).getByRole('radio', { name: 'Tenant' }).click()
    await page.getByRole('list', { name: 'Legend' }).getByText(LONG_NAME).waitFor()
    await expectAccessible(page)
    await expectFitsPhone(page)

    await page.getByRole('table').getByRole('link', { name: 'refund > policy' }).click()
    await page.getByRole('table', { name: 'Cost by step' }).getByRole('row', { name: '$30.00 €15.00' }).waitFor()
  })

  test('an empty warehouse shows how to send spans, and then where they are', async () => {
    const empty = await testLedger(DOLLAR_PRICES)
    const page = await openPage(empty, '/')
    expect(await page.getByRole('region', { name: 'Send your first spans' }).textContent()).toContain(
      `OTEL_EXPORTER_OTLP_ENDPOINT=${new URL(page.url()).origin}`,
    )
    await empty.send([callCosting(0.000002, Date.now())])
    await page.getByText(/^There is data for /).waitFor()
    await page.getByRole('link', { name: 'Show those dates' }).click()
    await page.getByText('Unfinished week').waitFor()
    await loaded(page)
    expect(await figure(page, 'Total cost so far')).toContain('$0.000002')
    expect(await figure(page, 'Month-end forecast')).toContain('Needs a whole day of history')
  })
})
