import { calcPrice } from '@pydantic/genai-prices'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BUNDLED_PUBLISHED_ON, parseCatalogue } from '../../pricing/catalogue.ts'
import { bundledCatalogueFingerprint } from '../../pricing/fingerprint.ts'
import { createPriceBook } from '../../pricing/price-book.ts'
import { DEFAULT_SETTINGS } from '../support/settings.ts'
import { catalogue, costOf, listBook, spelled } from './helpers.ts'

const entries = catalogue.providers.flatMap(({ id, models }) => models.map((entry) => ({ provider: id, entry })))
const nameOf = (match) =>
  match.equals ??
  match.starts_with ??
  match.contains ??
  match.ends_with ??
  (match.or ?? match.and)?.map(nameOf).find(Boolean)
/** Where we knowingly differ, as charges.test.ts shows. */
const isCorrected = ({ provider, entry }) =>
  /^(deepseek deepseek-(v4|flash)|aws .*claude-sonnet-4-5|openai ft:gpt-4o-mini)/.test(`${provider} ${entry.id}`)

test('every model costs what calcPrice says, on every tier that the catalogue lists', () => {
  const count = fc.oneof(fc.nat(2000), fc.nat(400_000))
  const at = fc.date({ min: new Date('2025-01-01'), max: new Date('2027-03-01'), noInvalidDate: true })
  const call = fc.record({
    input: count,
    cache_read: count,
    cache_write: count,
    output: count,
    at,
    searches: fc.nat(3),
  })
  const samples = fc.sample(call, { seed: 7, numRuns: 5000 })
  let compared = 0
  for (const { provider, entry } of entries.filter((each) => !isCorrected(each))) {
    const name = nameOf(entry.match) ?? entry.id
    const tiers = (entry.price_variants ?? []).map(({ when }) => when).filter((when) => !when.route)
    for (const priceContext of [{}, {}, ...tiers]) {
      const { searches, ...facts } = samples[compared % samples.length]
      const tier = Object.values(priceContext)[0] ?? ''
      const timestamp = tier ? new Date(Math.max(facts.at.getTime(), Date.parse(BUNDLED_PUBLISHED_ON))) : facts.at
      const usage = {
        input_tokens: facts.input + facts.cache_read + facts.cache_write,
        cache_read_tokens: facts.cache_read,
        cache_write_tokens: facts.cache_write,
        output_tokens: facts.output,
        web_searches: searches,
      }
      const theirs = calcPrice(usage, name, { providerId: provider, timestamp, priceContext })
      if (!theirs) continue
      const ours = costOf(listBook, spelled(name, provider), {
        ...facts,
        at: timestamp,
        tier,
        parts: { web_search: searches },
      })
      expect(Number(ours), `${provider} ${name} ${tier}`).toBeCloseTo(theirs.total_price, 9)
      compared++
    }
  }
  expect(compared).toBeGreaterThan(3500)
})

test('the bundled date belongs to the installed version', () => {
  expect([bundledCatalogueFingerprint(), BUNDLED_PUBLISHED_ON]).toEqual(['genai-prices@0.1.13', '2026-10-15'])
})

test('the bundled data, saved as data.json, leaves every model as it was', () => {
  const text = JSON.stringify(catalogue.providers, (key, value) => (key === 'type' ? undefined : value))
  const saved = parseCatalogue(`\uFEFF${text}`, 'data.json')
  const book = createPriceBook(saved, DEFAULT_SETTINGS)
  const fingerprints = (of) => entries.map(({ provider, entry }) => of.model(spelled(entry.id, provider)).fingerprint)
  expect(fingerprints(book)).toEqual(fingerprints(listBook))
  expect(saved.publishedOn).toBe('2026-10-14')
})

const oneModel = (model) =>
  JSON.stringify([
    { id: 'openai', api_pattern: 'x', models: [{ id: 'gpt-4o', match: { equals: 'gpt-4o' }, ...model }] },
  ])

test('books on two catalogues live side by side', () => {
  const book = createPriceBook(parseCatalogue(oneModel({ prices: { input_mtok: 9 } }), 'a.json'), DEFAULT_SETTINGS)
  expect([book, listBook].map((each) => costOf(each, spelled('gpt-4o'), { input: 1e6 }))).toEqual(['9', '2.5'])
  expect(book.fingerprint).not.toBe(listBook.fingerprint)
})

test.each([
  ['<html>', 'cannot be read as JSON'],
  ['{}', 'expected a list of providers'],
  ['[]', 'it lists no models'],
  [oneModel({ prices: { input_mtok: -1 } }), 'at [0].models[0].prices'],
  [oneModel({ prices: {}, match: { regex: '(' } }), 'at [0].models[0].match'],
])('%s is refused', (text, cause) => {
  expect(() => parseCatalogue(text, 'a.json')).toThrow('a.json is not a price catalogue')
  expect(() => parseCatalogue(text, 'a.json')).toThrow(cause)
})
