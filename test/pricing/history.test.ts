import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { readCatalogue } from '../../pricing/catalogue-source.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const call = (model: string) => ({
  spanId: model,
  parentId: 'root',
  attributes: { 'llm.model': model, 'llm.input_tokens': 1_000_000, 'llm.output_tokens': 100_000 },
})
const SPANS = [
  { spanId: 'root', attributes: { org: 'acme' } },
  call('gpt-4o'),
  call('prod-chat'),
  { spanId: 'tool', parentId: 'root', attributes: { 'tool.name': 'maps' } },
]
const CATALOGUE = JSON.stringify([
  {
    id: 'openai',
    api_pattern: 'https://api\\.openai\\.com',
    model_match: { starts_with: 'gpt-' },
    models: [
      {
        id: 'gpt-4o',
        match: { equals: 'gpt-4o' },
        price_comments: 'Verified 2026-12-01',
        prices: { input_mtok: 1, output_mtok: 4 },
      },
    ],
  },
])

let ledger: TestLedger
let original: unknown
const totals = async () => (await ledger.report({ by: 'tenant' })).rows
const stepPrices = async () =>
  (await ledger.ledger.warehouse.db.selectFrom('billed_steps').select(['price_id', 'tool_price_id']).execute())
    .flatMap(Object.values)
    .filter(Boolean)

beforeAll(async () => {
  const loading = await testLedger()
  await loading.send(SPANS)
  ledger = await loading.reopen()
  original = await totals()
  expect(original).toMatchObject([{ tenant: null, cost_usd: '3.5', unpriced_calls: 1 }])
})

test.each([
  ['a price', 'prices: [{ model: prod-chat, rates: { input: 1, output: 2 } }]', { cost_usd: '4.7', unpriced_calls: 0 }],
  ['a discount', 'prices: [{ provider: openai, discount: 10 }]', { cost_usd: '3.15' }],
  [
    'a discount that starts later',
    'prices: [{ provider: openai, discount: 10, from: 2026-09-16 }]',
    { cost_usd: '3.5' },
  ],
  ['an alias', 'aliases: { prod-chat: gpt-4o-mini }', { cost_usd: '3.71', unpriced_calls: 0 }],
  ['a tool price', 'tools: [{ name: maps, per_call: 0.017 }]', { cost_usd: '3.517' }],
  ['a label mapping', 'labels: { tenant: org }', { tenant: 'acme', cost_usd: '3.5' }],
])('history follows %s, and goes back without it', async (_, settings, row) => {
  await ledger.configure(settings)
  expect(await totals()).toMatchObject([row])
  const { rows } = await ledger.get('/prices')
  expect(new Set(await stepPrices())).toEqual(new Set(rows.flatMap(({ price }) => price?.id ?? [])))
  await ledger.configure('')
  expect(await totals()).toEqual(original)
})

test('the rates in use are listed with their source, the unpriced first', async () => {
  await ledger.configure('prices: [{ model: gpt-4o, discount: 10 }]\ntools: [{ name: maps, per_call: 0.017 }]')
  expect((await ledger.get('/prices')).rows).toMatchObject([
    { name: 'prod-chat', status: 'unknown_model', price: null, calls: 1 },
    {
      name: 'gpt-4o',
      cost_usd: '3.15',
      price: { source: 'settings', rates: { input: '2.25' }, list_rates: { input: '2.5' } },
    },
    { kind: 'tool', name: 'maps', calls: 1, cost_usd: '0.017', price: { rates: { tool_call: '17' } } },
  ])
  const found = await ledger.get('/prices/lookup', { model: 'openai/GPT-4o', tier: 'batch', at: '2026-09-01' })
  expect(found).toMatchObject({ model: 'gpt-4o', provider: 'openai', prices: [{ rates: { input: '1.125' } }] })
  expect(found.reasons.at(-1)).toBe("Your rule for gpt-4o takes 10% off the catalogue's rates.")
  await ledger.configure('')
})

test('history follows a new catalogue, which outlives a restart, and goes back to the bundled one', async () => {
  const put = (body: string) => ledger.request('/prices/catalogue', { source: 'data.json' }, { method: 'PUT', body })
  const refusal = await put('<html>')
  expect([refusal.status, (await refusal.json()).error]).toEqual([
    400,
    expect.stringContaining('not a price catalogue'),
  ])

  expect(await (await put(`\ufeff${CATALOGUE}`)).json()).toMatchObject({
    catalogue: { source: 'data.json', published_on: '2026-12-01', models: 1 },
    previous: { source: 'bundled' },
  })
  await ledger.ledger.pipeline.settled()
  ledger = await ledger.reopen()
  expect(await totals()).toMatchObject([{ cost_usd: '1.4' }])
  expect((await ledger.get('/prices')).catalogue.source).toBe('data.json')

  await ledger.request('/prices/catalogue', {}, { method: 'DELETE' })
  await ledger.ledger.pipeline.settled()
  expect(await totals()).toEqual(original)
})

test('a catalogue is read from a file or a URL, within a limit, and named without secrets', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'spanledger-catalogue-'))
  const server = createServer((request, response) => {
    if (request.url === '/missing') response.statusCode = 404
    response.end(request.url === '/huge' ? Buffer.alloc(31e6) : CATALOGUE)
  }).listen(0, '127.0.0.1')
  onTestFinished(() => {
    server.close().closeAllConnections()
    rmSync(folder, { recursive: true })
  })
  await once(server, 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  writeFileSync(join(folder, 'data.json'), CATALOGUE)

  const bytes = Buffer.from(CATALOGUE)
  expect(await readCatalogue(join(folder, 'data.json'))).toEqual({ bytes, source: 'data.json' })
  expect(await readCatalogue(`${origin}/data.json?token=secret`)).toEqual({ bytes, source: `${origin}/data.json` })
  await expect(readCatalogue(`${origin}/missing`)).rejects.toThrow('the server answered 404')
  await expect(readCatalogue(`${origin}/huge`)).rejects.toThrow('over the limit of 30 MB')
  await expect(readCatalogue(join(folder, 'none.json'))).rejects.toThrow(/Cannot read .*none.json/)
})
