import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { formatUsd } from '../../pricing/money.ts'
import { TOKEN_CLASSES } from '../../pricing/usage.ts'
import { chargeOf, costOf, listBook, spelled } from './helpers.ts'

const MILLION = { input: 1_000_000 }
const BEDROCK_SONNET = 'global.anthropic.claude-sonnet-4-5-20250929-v1:0'
const CASES = new URL('../fixtures/cases/', import.meta.url)

const expectedOf = (name) => JSON.parse(readFileSync(new URL(`${name}/expected.json`, CASES), 'utf8'))
const tokensOf = (expected) => Object.fromEntries(TOKEN_CLASSES.map((key) => [key, expected[`${key}_tokens`]]))

test.each([
  ['audio-tokens', 'gpt-audio-mini', { parts: { input_audio: 800, output_audio: 600 } }],
  ['cache-write-one-hour', 'claude-sonnet-4-6', { parts: { cache_write_1h: 11000 } }],
  ['image-output-tokens', 'gemini-2.5-flash-image', { parts: { output_image: 1290 } }],
  ['long-context-counts-cached-tokens', 'gemini-2.5-pro', {}],
  ['model-bedrock-arn', 'eu.anthropic.claude-haiku-4-5-20251001-v1:0', {}],
  ['model-claude-code-1m-suffix', 'claude-opus-4-7[1m]', {}],
  ['model-fine-tuned', 'ft:gpt-4o-mini-2024-07-18:example:router:AbCd1234', {}],
  ['model-openrouter-slug', 'openrouter/anthropic/claude-sonnet-4.5', {}],
  ['service-tier-batch', 'claude-haiku-4-5-20251001', { tier: 'batch' }],
  ['service-tier-flex', 'gpt-5', { tier: 'flex' }],
  ['tiny-costs-not-rounded', 'text-embedding-3-small', {}],
  ['web-search-fee', 'claude-sonnet-4-6', { parts: { web_search: 3 } }],
])('the tokens of %s cost what the case expects', (name, model, facts) => {
  const expected = expectedOf(`reported/${name}`)
  expect(costOf(listBook, spelled(model), { ...tokensOf(expected), ...facts })).toBe(expected.cost_usd)
})

test('the tokens of each captured case with one model cost what it expects', () => {
  const cases = readdirSync(new URL('captured', CASES))
    .map((name) => ({ name, ...expectedOf(`captured/${name}`) }))
    .filter(({ by }) => Object.keys(by?.model ?? {}).length === 1)
  const costs = cases.map((each) => [
    each.name,
    costOf(listBook, spelled(Object.keys(each.by.model)[0]), tokensOf(each)),
  ])
  expect(costs).toEqual(cases.map(({ name, cost_usd }) => [name, cost_usd]))
  expect(cases.length).toBeGreaterThan(0)
})

test('every model that a captured case names has a price', () => {
  const cases = readdirSync(new URL('captured', CASES)).map((name) => expectedOf(`captured/${name}`))
  const models = [...new Set(cases.flatMap(({ by }) => Object.keys(by?.model ?? {})))]
  expect(models.filter((model) => !chargeOf(listBook, spelled(model), MILLION))).toEqual([])
  expect(models.length).toBeGreaterThan(5)
})

test.each([
  ['before a cut', 'gpt-5.6-sol', { input: 1000, at: '2026-08-20T23:59:59.999Z' }, '0.005'],
  ['from a cut', 'gpt-5.6-sol', { input: 1000, at: '2026-08-21T00:00:00Z' }, '0.004'],
  ['at a threshold', 'gemini-2.5-pro', { input: 200_000 }, '0.25'],
  ['above a threshold', 'gemini-2.5-pro', { input: 200_001 }, '0.5000025'],
  ['summed calls', 'gemini-2.5-pro', { ...MILLION, calls: 9 }, '1.25'],
  ['the default tier', 'gpt-4o', { ...MILLION, tier: 'default' }, '2.5'],
  ['priority', 'gpt-4o', { ...MILLION, tier: 'priority' }, '4.25'],
  ['fast', 'gpt-4o', { ...MILLION, tier: 'FAST' }, '4.25'],
  ['priority on Azure', 'azure/gpt-4o', { ...MILLION, tier: 'priority' }, '4.25'],
  ['batch on Bedrock', 'amazon.nova-pro-v1:0', { ...MILLION, tier: 'batch' }, '0.4'],
  ['flex on Vertex AI', 'gemini-3.7-flash', { ...MILLION, tier: 'ON_DEMAND_FLEX' }, '0.375'],
  ['fast mode', 'claude-opus-5', { ...MILLION, tier: 'fast' }, '10'],
  ['fast mode', 'claude-opus-4-8', { ...MILLION, tier: 'fast' }, '10'],
  ['an unknown tier', 'gpt-4o', { ...MILLION, tier: 'scale' }, null],
  ['a tier without a rate', 'claude-haiku-4-5', { ...MILLION, tier: 'priority' }, null],
  ['a long prompt on Bedrock', BEDROCK_SONNET, { input: 300_000, output: 1000 }, '1.8225'],
  [
    '1-hour writes',
    'openrouter/anthropic/claude-sonnet-4.5',
    { cache_write: 1000, parts: { cache_write_1h: 1000 } },
    '0.006',
  ],
  ["a fine-tune's cache", 'ft:gpt-4o-mini-2024-07-18:a::b', { cache_read: 1_000_000 }, '0.15'],
  ['writes without a rate', 'gpt-4o', { cache_write: 1_000_000 }, '2.5'],
])('%s: %s', (_, model, call, cost) => expect(costOf(listBook, spelled(model), call)).toBe(cost))

test.each([
  ['2026-07-14T02:00:00Z', '0.14'],
  ['2026-08-16T15:59:00Z', '0.14'],
  ['2026-08-16T16:00:00Z', '0.22'],
  ['2026-08-18T02:00:00Z', '0.44'],
  ['2026-09-15T01:00:00Z', '0.3'],
  ['2026-09-15T04:00:00Z', '0.15'],
  ['2026-09-18T09:59:00Z', '0.3'],
  ['2026-09-19T02:00:00Z', '0.15'],
  ['2026-09-20T07:00:00Z', '0.15'],
  ['2026-09-21T07:00:00Z', '0.3'],
  ['2026-10-01T02:00:00Z', '0.15'],
  ['2027-02-04T02:00:00Z', '0.3'],
  ['2027-02-05T02:00:00Z', '0.15'],
])('a million DeepSeek tokens at %s cost %s', (at, cost) => {
  expect(costOf(listBook, spelled('deepseek-v4-flash'), { ...MILLION, at })).toBe(cost)
})

test.each([
  ['vertex_ai/claude-sonnet-4-5', { parts: { web_search: 2, file_search: 1 } }, 'web_search,file_search'],
  ['gpt-4o-audio-preview', { parts: { input_audio: 5 } }, 'input_audio'],
  ['text-embedding-3-small', { output: 5 }, 'output'],
  ['o3', { output: 5, parts: { reasoning: 5, web_search: 1 } }, ''],
])('%s with %o misses "%s"', (model, call, missing) => {
  const charge = chargeOf(listBook, spelled(model), { input: 10, ...call })
  expect(charge.missingFees).toBe(missing)
  expect(charge.input).toBeGreaterThan(0n)
})

test('the cache saves on reads and loses on writes', () => {
  const saved = (model, call) => formatUsd(chargeOf(listBook, spelled(model), call).cacheSavings)
  expect(saved('claude-haiku-4-5', { input: 5, cache_read: 1_000_000 })).toBe('0.9')
  expect(saved('claude-haiku-4-5', { cache_write: 1_000_000, parts: { cache_write_1h: 200_000 } })).toBe('-0.4')
  expect(saved('gpt-realtime', { cache_read: 1_000_000, parts: { cache_read_audio: 1_000_000 } })).toBe('31.6')
  expect(saved('claude-haiku-4-5', MILLION)).toBe('0')
})
