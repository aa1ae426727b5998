import { beforeAll, beforeEach, expect, test } from 'vitest'
import { modelKey } from '../../billing/reconcile/model-names.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, forgetBills, loadBill, sample } from './support.ts'

const MILLION = [1_000_000, 0, 0, 0]
const OPENROUTER = { 'gen_ai.provider.name': 'openrouter' }

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger('timezone: Asia/Shanghai')
  await ledger.send([
    call('2026-09-01T23:30Z', 'gpt-5-mini-2025-08-07', [41_250_300, 12_800_000, 0, 6_120_450]),
    call('2026-09-03', 'gpt-5-mini', [38_000_000, 0, 0, 5_740_020]),
    call('2026-09-01', 'claude-sonnet-4-6', [8_412_345, 22_100_400, 0, 1_530_210], {
      'anthropic.usage.server_tool_use.web_search_requests': 120,
    }),
    call('2026-09-02', 'claude-sonnet-4-6', [7_950_010, 0, 0, 1_610_770]),
    call('2026-09-01', 'us.amazon.nova-pro-v1:0', [5_200_400, 1_400_000, 0, 810_250]),
    call('2026-09-01', 'global.anthropic.claude-haiku-4-5-20251001-v1:0', [12_500_000, 30_200_000, 0, 2_040_000]),
    call('2026-09-01', 'google/gemini-2.5-flash-lite', [21_300, 0, 0, 3050], OPENROUTER),
    call('2026-10-01', 'gpt-4o', MILLION),
    call('2026-10-02', 'gpt-4o', [2_000_000, 0, 0, 0]),
    call('2026-10-04', 'gpt-4o', MILLION),
    call('2026-10-04', 'gpt-4o'),
    call('2026-10-04', 'gpt-next', MILLION, { 'gen_ai.provider.name': 'openai' }),
    call('2026-10-04', 'anthropic/claude-haiku-4.5', MILLION, OPENROUTER),
  ])
})
beforeEach(() => forgetBills(ledger))

async function gaps(content: string, options = {}, period = {}) {
  await loadBill(ledger, content, options)
  const { rows } = await ledger.get('/reconciliations', period)
  return rows.map((row) => [row.day.slice(5), row.model, row.gap_usd, ...row.causes.map(({ kind }) => kind)].join(' '))
}

const plain = (...rows: string[]) => ['date,model,amount', ...rows.map((row) => `2026-${row}`)].join('\n')

test("compares on UTC days, whatever the warehouse's zone, and shows tokens that differ", async () => {
  expect(await gaps(sample('openai-dashboard-cost.csv'))).toEqual([
    '09-01 gpt-5-mini 0',
    '09-03 gpt-5-mini 0.225025 tokens',
  ])
  const answer = await ledger.get('/reconciliations')
  expect(answer.rows[1].causes[0].evidence).toContain('prompt 38,900,100 against 38,000,000')
  expect(answer.total).toEqual({
    billed_usd: '44.07854',
    metered_usd: '43.853515',
    gap_usd: '0.225025',
    unpriced_calls: 0,
  })
  expect(answer.without_bill.map(({ provider }) => provider).sort()).toEqual(['anthropic', 'aws', 'openrouter'])
})

test('sets fees against fees, and notices a library that omits the cache', async () => {
  expect(await gaps(sample('anthropic-cost-report.json'))).toEqual([
    '09-01 claude-sonnet-4-6 0',
    '09-01 (fees) 0',
    '09-02 claude-sonnet-4-6 14.547465 cache_not_recorded',
  ])
})

test('keeps fees with the model that a bill gives them', async () => {
  expect((await gaps(sample('anthropic-analytics-cost.json')))[0]).toBe('09-01 claude-sonnet-4-6 0')
})

test('knows display names, and rounding to cents', async () => {
  expect(await gaps(sample('anthropic-console-cost.csv'))).toEqual([
    '09-01 claude-sonnet-4-6 -0.000305 rounding',
    '09-01 (fees) 0',
  ])
})

test('knows Bedrock usage types, and compares lines without a model with the rest of the day', async () => {
  expect(await gaps(sample('aws-cur2-bedrock-subset.csv'))).toEqual([
    '09-01 (model not named) 5.6 cache_not_recorded',
    '09-01 amazon.nova-pro-v1:0 0',
  ])
})

test('knows permaslugs, and a day without spans', async () => {
  expect(await gaps(sample('openrouter-activity.csv'))).toEqual([
    '09-01 google/gemini-2.5-flash-lite 0',
    '09-02 google/gemini-2.5-flash-lite 0.00015 no_spans',
  ])
  await forgetBills(ledger)
  expect(await gaps(plain('10-04,anthropic/claude-4.5-haiku-20251001,1'), { provider: 'OpenRouter' })).toEqual([
    '10-04 anthropic/claude-haiku-4.5 0',
  ])
})

test.each([
  ['Claude 4 Sonnet', 'anthropic.claude-sonnet-4-20250514-v1:0'],
  ['Claude 3.5 Haiku', 'claude-3-5-haiku-latest'],
  ['Nova2.0Lite', 'amazon.nova-2-lite-v1:0'],
  ['Llama3-1-70B', 'meta.llama3-1-70b-instruct-v1:0'],
])('%s is %s', (billed, ours) => expect(modelKey(billed)).toBe(modelKey(ours)))

test('different models stay apart', () => {
  const names = ['gpt-4o', 'gpt-4o-mini', 'gpt-4.1', 'o4-mini', 'claude-opus-4-5', 'claude-opus-5-4', 'claude-opus-4']
  expect(new Set(names.map(modelKey)).size).toBe(names.length)
})

test('a constant ratio suggests a discount', async () => {
  expect(await gaps(plain('10-01,gpt-4o,2.125', '10-02,gpt-4o,4.25001'))).toEqual([
    '10-01 gpt-4o -0.375 ratio',
    '10-02 gpt-4o -0.74999 ratio',
  ])
  expect((await ledger.get('/reconciliations')).rows[0].causes[0].evidence).toMatch(/15% less.*discount/)
})

test('a discount shows on a bill in cents too', async () => {
  expect(await gaps(plain('10-01,gpt-4o,2.12', '10-02,gpt-4o,4.25'))).toEqual([
    '10-01 gpt-4o -0.38 ratio',
    '10-02 gpt-4o -0.75 ratio',
  ])
})

test('gaps that cancel on neighbouring days are a shift', async () => {
  expect(await gaps(plain('10-01,gpt-4o,2.00', '10-02,gpt-4o,5.50'))).toEqual([
    '10-01 gpt-4o -0.5 neighbouring_day',
    '10-02 gpt-4o 0.5 neighbouring_day',
  ])
})

test('unpriced calls and calls without usage are named', async () => {
  expect(await gaps(plain('10-04,gpt-4o,3', '10-04,gpt-next,9', '10-04,o3,1'), { provider: 'openai' })).toEqual([
    '10-04 gpt-next 9 unpriced',
    '10-04 gpt-4o 0.5 no_usage',
    '10-04 o3 1 no_spans',
  ])
})

test('a bill without models is compared by day', async () => {
  expect(await gaps('date,cost\n2026-10-01,2.5', { provider: 'openai' })).toEqual(['10-01 (model not named) 0'])
})

test('a period takes in days that no bill covers, and leaves out the others', async () => {
  const bill = plain('09-30,gpt-4o,1', '10-01,gpt-5,1')
  expect(await gaps(bill, {}, { from: '2026-10-01', to: '2026-10-03' })).toEqual([
    '10-01 gpt-5 1 no_spans',
    '10-01 gpt-4o -2.5 not_billed',
    '10-02 gpt-4o -5 no_bill',
  ])
  expect(await ledger.get('/reconciliations', { period: '2026-08' })).toMatchObject({ period: null })
})

test('equal tokens at another cost point to the rates, and one dearer kind of token is named', async () => {
  expect(await gaps('date,model,input_tokens,cost\n2026-10-01,gpt-4o,1000000,4.25')).toEqual([
    '10-01 gpt-4o 1.75 rates',
  ])
  const dearer = sample('anthropic-console-cost.csv').replace('22.95,', '30.00,')
  await forgetBills(ledger)
  expect((await gaps(dearer))[0]).toBe('09-01 claude-sonnet-4-6 7.049695 token_class')
})
