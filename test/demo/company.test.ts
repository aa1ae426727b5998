import { calcPrice } from '@pydantic/genai-prices'
import { describe, expect, test } from 'vitest'
import { demoRequests, demoRuns } from '../../demo/company.ts'
import { MODELS, promptTokens } from '../../demo/models.ts'
import { visitCalls } from '../../demo/run.ts'
import { callCost } from '../../demo/totals.ts'
import { decodeProtobuf } from './decode.ts'

const DAY = 86_400_000
const LAST_WEEK = Date.UTC(2026, 10, 9)
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0)
const dollars = (call) => Number(callCost(call)) / 1e12

test.each(Object.values(MODELS))('the rates of $id agree with the catalogue', (model) => {
  const tokens = { input: 150_000, cacheRead: 30_000, cacheWrite: model.rates?.cacheWrite ? 9000 : 0, output: 700 }
  const usage = {
    input_tokens: promptTokens(tokens),
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    output_tokens: tokens.output,
  }
  for (let month = 5; month <= 17; month++) {
    const price = calcPrice(usage, model.id, { timestamp: new Date(Date.UTC(2026, month, 28)) })
    if (model.rates) expect(dollars({ model, response: { tokens } })).toBeCloseTo(price.total_price, 12)
    else expect(price).toBeNull()
  }
})

describe.each([
  ['as a week begins', LAST_WEEK + 7 * DAY],
  ['as a week ends', LAST_WEEK + 14 * DAY - 1],
])('%s', (_, now) => {
  const runs = Array.from(demoRuns(now), ({ run }) => run)
  const calls = []
  for (const run of runs) visitCalls(run.agent, (call, path) => call.response && calls.push({ ...call, path }))
  const during = (from, until, path) =>
    calls.filter(
      (call) =>
        (!path || call.path === path) &&
        call.startMs >= LAST_WEEK + from * DAY &&
        call.startMs < LAST_WEEK + until * DAY,
    )
  const prompt = (call) => promptTokens(call.response.tokens)

  test('runs cover twelve whole weeks and stop at the present', () => {
    expect(Math.floor((runs[0].agent.startMs - LAST_WEEK) / DAY)).toBe(-77)
    const latest = Math.max(...runs.map((run) => run.agent.endMs))
    expect(latest).toBeLessThanOrEqual(now)
    expect(latest).toBeGreaterThan(now - DAY / 4)
  })

  test('policy prompts grew 2.4 times on Tuesday, and moved last week most', () => {
    const mean = (some) => sum(some, prompt) / some.length
    expect(mean(during(1, 2, 'triage > policy')) / mean(during(-7, 1, 'triage > policy'))).toBeCloseTo(2.4, 1)
    const moved = (path) => Math.abs(sum(during(0, 7, path), dollars) - sum(during(-7, 0, path), dollars))
    const others = new Set(calls.map((call) => call.path).filter((path) => path !== 'triage > policy'))
    expect(moved('triage > policy')).toBeGreaterThan(3 * Math.max(...[...others].map(moved)))
  })

  test('a model was switched, a cache hit rate fell and a product was launched', () => {
    const models = (some) => [...new Set(some.map((call) => call.model))]
    expect(models(during(-77, -34, 'counsel > clause_analyst'))).toEqual([MODELS.sonnet])
    expect(models(during(-32, 7, 'counsel > clause_analyst'))).toEqual([MODELS.opus])
    const hitRate = (some) => sum(some, (call) => call.response.tokens.cacheRead) / sum(some, prompt)
    expect(hitRate(during(2, 7, 'concierge'))).toBeLessThan(hitRate(during(-7, 2, 'concierge')) / 2)
    expect(during(-77, -19, 'copywriter')).toEqual([])
    expect(during(-19, -18, 'copywriter').length).toBeGreaterThan(10)
  })

  test('retries and long loops are recent and few', () => {
    const discarded = (some) => some.filter((call) => ['length', 'error'].includes(call.response.finishReason)).length
    expect(discarded(during(-77, -7))).toBe(0)
    expect(discarded(during(0, 7))).toBeGreaterThan(10)
    const long = runs.filter((run) => run.agent.turns.length > 13)
    expect(long.length).toBeGreaterThan(2)
    expect(long.length).toBeLessThan(25)
    expect(long[0].agent.startMs).toBeGreaterThan(LAST_WEEK - 7 * DAY)
  })
})

test('the first request holds whole runs, and is the same every time', () => {
  const [body] = demoRequests(LAST_WEEK)
  const [again] = demoRequests(LAST_WEEK)
  expect(body.equals(again)).toBe(true)
  const spans = decodeProtobuf(body)
  const ids = new Set(spans.map((span) => span.spanId))
  expect(ids.size).toBe(spans.length)
  expect(spans.filter((span) => span.parentId && !ids.has(span.parentId))).toEqual([])
})
