import { expect, test } from 'vitest'
import { agentRun, call, DAY, MONDAY, PRICES, tool } from '../runs/agent.ts'
import {
  cellsOf,
  describeInBrowser,
  downloadCsv,
  expectAccessible,
  expectFitsPhone,
  openPage,
} from '../support/browser.ts'
import { testLedger } from '../support/ledger.ts'

const runs = (name: string, day: number, count: number, moves, labels = { business_type: '退款' }) =>
  Array.from({ length: count }, (_, index) => agentRun(`${name}/${index}`, MONDAY + day * DAY, moves, labels)).flat()

describeInBrowser('the waste page', () => {
  test('ranks causes by weekly cost, and leads to the run and its baseline', async () => {
    const usual = [call(100_000), tool('get', 'a', 40_000), call(110_000)]
    const filled = await testLedger(PRICES)
    await filled.send([
      ...runs('usual', -10, 30, usual),
      ...runs('again', 1, 40, [...usual.slice(0, 2), tool('get', 'a', 40_000), call(120_000)]),
      ...runs('bloated', 2, 1, [call(200_000), tool('get', 'a', 40_000), call(210_000)]),
      ...runs('new', 2, 2, usual, { business_type: 'launch' }),
    ])
    const page = await openPage(await filled.reopen(), '/waste?period=2026-W38')
    await page.getByRole('figure', { name: 'Wasted' }).getByText('$0.6').first().waitFor()
    const causes = await cellsOf(page.getByRole('table', { name: 'Causes' }))
    expect(causes.map((cells) => [cells[0], cells[3], Number(cells[6]?.slice(1))])).toEqual([
      ['Redundant tool calls', '40', 0.4],
      ['Context bloat', '1', 0.2],
    ])
    await page.getByText('Too little history to judge 1 of 2 agents').waitFor()
    const { records } = await downloadCsv(page.getByRole('button', { name: 'Download CSV: Findings' }))
    expect(records).toHaveLength(41)
    expect(records[0]).toMatchObject({ run: 'bloated/0', wasted_usd: '0.2', business_path: '退款 > clerk' })
    await expectAccessible(page)
    await expectFitsPhone(page)

    await page.getByRole('link', { name: 'Context bloat' }).click()
    await page.getByRole('figure', { name: 'Runs with waste' }).getByText('1 finding', { exact: true }).waitFor()
    await page.getByRole('link', { name: 'bloated/0' }).click()
    await page.getByRole('note').getByText("1.95 times the baseline's 210,000").waitFor()
    await page.getByRole('link', { name: 'Compare' }).click()
    await page.getByRole('figure', { name: 'Difference' }).getByText('+95%').waitFor()
  })
})
