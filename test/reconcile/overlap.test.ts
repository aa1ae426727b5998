import fc from 'fast-check'
import { beforeAll, beforeEach, expect, test } from 'vitest'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { billed, forgetBills, loadBill, sample } from './support.ts'

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger()
})
beforeEach(() => forgetBills(ledger))

async function totalOf(...contents: string[]) {
  await forgetBills(ledger)
  for (const content of contents) await loadBill(ledger, content)
  return billed(ledger)
}

/** A file with the header and some of the rows. */
function rowsOf(name: string, from: number, to?: number) {
  const [header, ...rows] = sample(name).trim().split('\n')
  return [header, ...rows.slice(from, to)].join('\n')
}

const plain = (...rows: string[]) => ['date,model,amount', ...rows].join('\n')

test('a bill is the same bill under another name, in another order and re-saved', async () => {
  const original = sample('aws-cur2-bedrock-subset.csv')
  const { id } = await loadBill(ledger, original, { name: 'cur.csv' })
  const before = await ledger.get('/reconciliations/bills')
  const [header, ...rows] = original.trim().split('\n')
  const resaved = [header?.toUpperCase(), ...rows.reverse()]
    .join('\r\n')
    .replaceAll(',', ';')
    .replaceAll('.', ',')
    .replaceAll('000000000000', '0')
    .replace(/2026-(\d\d)-(\d\d)T00:00:00Z/g, '$2/$1/2026 00:00')
  expect(await loadBill(ledger, `\ufeff${resaved}`, { name: 'copy.csv' })).toEqual({ id, already_loaded: true })
  expect(await ledger.get('/reconciliations/bills')).toEqual(before)
})

test.each([
  ['44.07854', ['openai-costs.page1.json', 'openai-costs.page2.json', 'openai-dashboard-cost.csv']],
  ['118.57935', ['anthropic-cost-report.json', 'anthropic-analytics-cost.json', 'anthropic-console-cost.csv']],
  ['0.0035', ['openrouter-activity.csv', 'openrouter-activity-daily.csv']],
])('exports of the same usage come to %s in any order', async (total, names) => {
  const orders = fc.shuffledSubarray(names, { minLength: names.length })
  const property = fc.asyncProperty(orders, async (order) => {
    expect(await totalOf(...order.map(sample))).toBe(total)
  })
  await fc.assert(property, { seed: 1, numRuns: 4 })
})

test('pages add up even where they split a day', async () => {
  const { data } = JSON.parse(sample('anthropic-analytics-cost.json'))
  const pages = [data.slice(0, 4), data.slice(4, 5), data.slice(5, 8), data.slice(8)]
  expect(await totalOf(...pages.map((page) => JSON.stringify({ data: page })))).toBe('118.57935')
  const cur = 'aws-cur2-bedrock-subset.csv'
  expect(await totalOf(rowsOf(cur, 0, 4), rowsOf(cur, 4))).toBe('38.35312')
  expect(await totalOf(rowsOf(cur, 0, 4), rowsOf(cur, 4), sample(cur))).toBe('38.35312')
})

test('lists of requests that overlap give their union', async () => {
  const name = 'openrouter-activity.csv'
  expect(await totalOf(rowsOf(name, 0, 2), rowsOf(name, 1))).toBe('0.0035')
})

test('a revised bill replaces its days, and removing it brings the first back', async () => {
  await loadBill(ledger, plain('2026-09-01,gpt-4o,10', '2026-09-01,gpt-5,5', '2026-09-02,gpt-4o,1'))
  const { id } = await loadBill(ledger, plain('2026-09-01,GPT-4o,12'))
  expect(await billed(ledger)).toBe('13')
  expect((await ledger.get('/reconciliations/bills')).bills).toMatchObject([
    { total_usd: '12', counted_usd: '12' },
    { total_usd: '16', counted_usd: '1' },
  ])
  const remove = () => ledger.request(`/reconciliations/bills/${id}`, {}, { method: 'DELETE' })
  expect((await remove()).status).toBe(200)
  expect(await billed(ledger)).toBe('16')
  expect((await remove()).status).toBe(404)
})

test('projects and AWS accounts add up, and an export of the whole organisation replaces its projects', async () => {
  const [json, csv] = [sample('openai-costs-download.json'), sample('openai-dashboard-cost.csv')]
  expect(await totalOf(json, csv.replaceAll('proj_sample1', 'proj_other'))).toBe('88.15708')
  expect(await totalOf(json, csv.replaceAll('proj_sample1', ''))).toBe('44.07854')
  const cur = sample('aws-cur2-bedrock-subset.csv')
  expect(await totalOf(cur, cur.replaceAll('000000000000', '123456789012'))).toBe('76.70624')
})

test('accounts that the files do not name add up once they are labelled', async () => {
  const second = plain('2026-09-01,gpt-4o,7')
  expect(await totalOf(plain('2026-09-01,gpt-4o,10'), second)).toBe('7')
  await loadBill(ledger, second, { account: 'research' })
  await loadBill(ledger, second)
  expect(await billed(ledger)).toBe('17')
})

test('a bill that fails stores nothing', async () => {
  await expect(loadBill(ledger, plain('2026-09-01,gpt-4o,10', '2026-09-02,our-model,1'))).rejects.toThrow(
    '400 Line 3: "our-model" does not show who bills for it. Give the option --provider',
  )
  expect(await ledger.get('/reconciliations')).toMatchObject({ period: null, rows: [] })
})
