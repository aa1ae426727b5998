import { beforeAll, expect, test } from 'vitest'
import { agentRun, call, MONDAY, PRICES, tool } from '../runs/agent.ts'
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

const ODD_ID = '订单/42 <b>100%25+'
const RUNS = '/runs?period=2026-W38'

describeInBrowser('the runs pages', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(PRICES)
    const moves = [
      call(200_000, { 'step.name': 'plan', ttft_ms: 200, 'context.max_tokens': 500_000 }),
      tool('get_order', '42', 9000, { exit_code: 0, 'tool.result_summary': '订单已发货' }),
      call(300_000, { 'step.name': 'answer', 'context.max_tokens': 500_000 }),
    ]
    const many = Array.from({ length: 9999 }, (_, index) => call(10, { 'step.name': `step ${index}` }))
    await ledger.send([
      ...agentRun(ODD_ID, MONDAY, moves, { 'session.id': 's1', 'agent.tools_available': ['get_order', 'refund'] }),
      ...agentRun('huge', MONDAY, many),
      ...Array.from({ length: 30 }, (_, index) =>
        agentRun(`run ${index}`, MONDAY, [call(1000 * (index + 1))], { 'session.id': 's2' }),
      ).flat(),
    ])
    ledger = await ledger.reopen()
  })

  test('the list sorts, pages and downloads all its rows, and leads to a comparison', async () => {
    const page = await openPage(ledger, RUNS)
    const table = page.getByRole('table')
    const column = async (index: number) => (await cellsOf(table)).map((cells) => cells.at(index))
    expect((await column(-1)).slice(0, 3)).toEqual(
      ['$0.5', '$0.1', '$0.03'].map((cost) => expect.stringContaining(cost)),
    )
    expect((await downloadCsv(page.getByRole('button', { name: 'Download CSV' }))).records).toHaveLength(32)
    await expectAccessible(page)

    await page.getByRole('checkbox', { name: `Compare ${ODD_ID}` }).click()
    await page.getByRole('button', { name: 'Next page' }).click()
    await expect.poll(async () => (await column(0)).at(-1)).toBe('run 0')
    await page.getByRole('checkbox', { name: 'Compare run 0' }).click()
    await page.getByRole('button', { name: 'Steps' }).click()
    await expect.poll(async () => (await column(0))[0]).toBe('huge')

    await page.getByRole('link', { name: 'Compare the two' }).click()
    await page.getByRole('figure', { name: 'Difference' }).getByText('−$0.499').waitFor()
    expect((await cellsOf(page.getByRole('table', { name: 'By tool' })))[0]).toEqual([
      'get_order',
      'clerk',
      '1 → –',
      '0 → –',
      '9 kB → –',
    ])
    await expectFitsPhone(page)
  })

  test('sessions and cost per run', async () => {
    const page = await openPage(ledger, `${RUNS}&by=session`)
    expect((await cellsOf(page.getByRole('table')))[1]).toEqual(expect.arrayContaining(['s2', '30', '$0.465']))
    await page.getByRole('radio', { name: 'By route' }).click()
    const routes = page.getByRole('table', { name: 'Cost per run by route' })
    await routes.waitFor()
    expect((await cellsOf(routes))[1]).toEqual(['chat', '30', '–', '$0.0155', '$0.0155', '$0.029', '$0.465'])
  })

  test('a run opens by any id, and shows each span', async () => {
    const page = await openPage(ledger, RUNS)
    await page.getByLabel('Open a run').fill(ODD_ID)
    await page.keyboard.press('Enter')
    await page.getByRole('heading', { name: `Run ${ODD_ID}` }).waitFor()
    await page.getByText('At most 60% of the 500K window.').waitFor()
    await page.getByText('refund (unused)').waitFor()
    const details = page.getByRole('region', { name: 'Span details' })
    await details.getByText('300,000 × $1 / 1M').waitFor()
    await page.getByRole('link', { name: 'get_order' }).click()
    await page.reload()
    await details.getByText('订单已发货').waitFor()
    await loaded(page)
    await expectAccessible(page)
    await page.getByRole('button', { name: 'Spans beneath clerk' }).click()
    expect(await cellsOf(page.getByRole('table', { name: 'Spans' }))).toHaveLength(1)
    await expectFitsPhone(page)
  })

  test('a run of 10,000 spans draws only those in view, and an unknown id says so', async () => {
    const page = await openPage(ledger, '/runs/huge', { expectedErrors: /status of 404/ })
    const table = page.getByRole('table', { name: 'Spans' })
    await table.evaluate((element) => element.parentElement?.scrollTo(0, 1e9))
    await page.getByRole('link', { name: 'step 9998' }).waitFor()
    expect((await cellsOf(table)).length).toBeLessThan(60)
    await page.goto('/runs/nothing')
    await page.getByText('There is no run, trace or session "nothing"').waitFor()
  })
})
