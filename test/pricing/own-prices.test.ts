import { expect, test } from 'vitest'
import { parseSettings } from '../../config/parse.ts'
import { describePrice } from '../../pricing/describe.ts'
import { bookWith, catalogue, chargeOf, costOf, listBook, spelled, totalOf } from './helpers.ts'

const MILLION = { input: 1_000_000 }
const ARN = 'arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/k3x9'
const YAML = `
prices:
  - { model: gpt-4o, from: 2026-09-01, rates: { input: 2 } }
  - { model: gpt-4o, from: 2026-10-01, discount: 0 }
  - { provider: OpenAI, discount: 10% }
  - { model: "llama-*", rates: { input: 0.2, output: 0.6, request: 1 } }
  - { provider: our-cluster, rates: { input: 0.1, output: 0.1 } }
  - { provider: our-gateway, discount: 50 }
  - { model: claude-haiku-4-5, provider: anthropic, rates: { input: 0, output: 0 } }
  - { model: claude-opus-4-7, tier: priority, rates: { input: 7, output: 30 } }
  - { model: gemini-2.5-pro, rates: { input: 1 } }
  - { model: gemini-2.5-pro, context_above: 500000, rates: { input: 3 } }
  - { model: fine, rates: { input: 0.0000005 } }
aliases:
  Prod-Chat: { model: gpt-4.1, provider: azure }
  "${ARN}": global.anthropic.claude-sonnet-4-5-20250929-v1:0
tools:
  - { name: search, per_call: 0.008, from: 2026-09-10 }
  - { name: search, per_call: 0.005, from: 2026-09-01 }
  - { name: "maps_*", per_call: 0.017 }
`
const book = bookWith(YAML)

test.each([
  ['a discount before the rates start', spelled('gpt-4o'), { ...MILLION, at: '2026-08-31' }, '2.25'],
  ['own rates, not discounted again', spelled('gpt-4o-2024-08-06'), MILLION, '2'],
  ['rates left out', spelled('gpt-4o'), { output: 1_000_000 }, '9'],
  ['own rates on another tier', spelled('gpt-4o'), { ...MILLION, tier: 'batch' }, '1'],
  ['own rates on an unknown tier', spelled('gpt-4o'), { ...MILLION, tier: 'scale' }, null],
  ['the end of a contract', spelled('gpt-4o'), { ...MILLION, at: '2026-10-01' }, '2.5'],
  ['another provider', spelled('gpt-4.1', 'azure'), MILLION, '2'],
  ['a discount on nothing', spelled('house', 'openai'), MILLION, null],
  ['a self-hosted model', spelled('Llama-3-70B', 'vllm'), { cache_read: 1_000_000, calls: 2 }, '0.202'],
  ['a served name', spelled('llama-3', 'openai', { responseModel: '/weights/a.gguf' }), MILLION, '0.201'],
  ['a self-hosted provider', spelled('anything', 'our-cluster'), MILLION, '0.1'],
  ['a gateway', spelled('gpt-4.1', 'our-gateway'), MILLION, '1'],
  ['a free model', spelled('claude-haiku-4-5'), { input: 5, cache_read: 5, cache_write: 5, output: 5 }, '0'],
  ['a tier of its own', spelled('claude-opus-4-7'), { ...MILLION, tier: 'priority' }, '7'],
  ['the standard tier beside it', spelled('claude-opus-4-7'), MILLION, '5'],
  ["past the catalogue's threshold", spelled('gemini-2.5-pro'), { input: 500_000 }, '0.5'],
  ['past an own threshold', spelled('gemini-2.5-pro'), MILLION, '3'],
  ['half a picodollar, down to even', spelled('fine'), { input: 5 }, '0.000000000002'],
  ['half a picodollar, up to even', spelled('fine'), { input: 7 }, '0.000000000004'],
  ['a deployment', spelled('prod-chat', 'openai'), MILLION, '2'],
  ['an upgraded deployment', spelled('prod-chat', 'openai', { responseModel: 'gpt-4.1-mini' }), MILLION, '0.4'],
  ['a profile', spelled(ARN, 'anthropic', { responseModel: 'claude-sonnet-4-5' }), { input: 1000 }, '0.003'],
])('%s', (_, spelling, call, cost) => expect(costOf(book, spelling, call)).toBe(cost))

test('a card keeps the list rates, and its id follows its content', () => {
  const { price } = chargeOf(book, spelled('gpt-4o'), MILLION)
  expect(price).toMatchObject({ source: 'settings', validFrom: '2026-09-01', listRates: { input: '2.5' } })
  expect(chargeOf(bookWith(YAML), spelled('openai/gpt-4o'), MILLION).price.id).toBe(price.id)
  expect(chargeOf(listBook, spelled('gpt-4o'), MILLION).price.id).not.toBe(price.id)
})

test('tools are priced by name and date', () => {
  const cost = (name, day) => totalOf(book.chargeTool(name, Date.parse(day), 3))
  expect(['2026-08-31', '2026-09-01', '2026-09-10'].map((day) => cost('search', day))).toEqual([null, '0.015', '0.024'])
  expect([cost('Maps_route', '2026-01-01'), cost('other', '2026-09-10')]).toEqual(['0.051', null])
})

test('fingerprints change only with what they cover', () => {
  expect(book.fingerprint).not.toBe(listBook.fingerprint)
  expect(bookWith('timezone: Asia/Tokyo').fingerprint).toBe(listBook.fingerprint)
  const changed = (name) => book.model(spelled(name)).fingerprint !== listBook.model(spelled(name)).fingerprint
  expect(['gpt-4o', 'prod-chat', 'grok-3', 'house'].map(changed)).toEqual([true, true, false, false])
})

test.each([
  [spelled('prod-chat'), '', 1, /alias says that "prod-chat" is gpt-4.1.*azure, because your alias/],
  [
    spelled('openai/gpt-4o'),
    'batch',
    1,
    /looked up as "gpt-4o".*earliest known batch.*10% off.*from 2026-09-01 sets input/,
  ],
  [spelled('gpt-4.1', 'openai', { host: 'a.openai.azure.com' }), '', 1, /the host a.openai.azure.com/],
  [spelled('gemini-2.5-pro'), '', 3, /above 500000 tokens/],
  [spelled('gpt-4.1'), 'scale', 0, /Add a rule with "tier: scale"/],
  [spelled('gpt-4.1', 'azure', { responseModel: 'gpt-9' }), '', 0, /another model ran.*no "gpt-9" at azure/],
])('%o on "%s" is explained', (spelling, tier, cards, reasons) => {
  const described = describePrice(catalogue, parseSettings(YAML, 'a.yaml'), spelling, Date.parse('2026-09-15'), tier)
  expect(described.prices).toHaveLength(cards)
  expect(described.reasons.join(' ')).toMatch(reasons)
})
