import { beforeAll, describe, expect, test } from 'vitest'
import { parseUsd } from '../../pricing/money.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { type Call, type Runs, story, WEEK } from './support.ts'

const SETTINGS = `
prices:
  - { model: gpt-4.1, from: 2026-09-14, rates: { input: 3, output: 12, cache_read: 0.75 } }
  - { model: claude-haiku-4-5, from: 2026-09-14, rates: { web_search: 20 } }
tools:
  - { name: maps, per_call: 0.01 }
  - { name: ocr, per_call: 0.01 }
  - { name: ocr, per_call: 0.03, from: 2026-09-14 }
`

const runs = (count: number, ...calls: Call[]): Runs => ({ count, calls })
const labelled = (labels: Runs['labels'], of: Runs): Runs => ({ ...of, labels })
const mini = { model: 'gpt-4o-mini', input: 500, output: 50 }
const sonnet = { model: 'claude-sonnet-4-5' }
const policy = { agents: ['triage', 'policy'], input: 30_000 }
const unknown = { model: 'house-8b' }
const searches = (count: number) => ({ 'gen_ai.usage.server_tool_use.web_search_requests': count })
const reported = (cost: number) => ({ ...unknown, attributes: { 'gen_ai.usage.cost': cost } })

/** What one day of each week holds; the driver that takes the whole change; and how the summary puts it. */
const PLANTED: Record<string, [before: Runs[], after: Runs[], driver: string, words: string]> = {
  'more runs': [[runs(2, {}, policy)], [runs(3, {}, policy)], 'runs', 'runs grew 50% (2 to 3)'],
  'more runs of the cheaper of two alternative paths': [
    [runs(2, { ...mini, agents: ['faq'] }), runs(2, {}, policy)],
    [runs(60, { ...mini, agents: ['faq'] }), runs(2, {}, policy)],
    'runs',
    'runs grew 30x',
  ],
  'more runs with paid tools': [
    [runs(2, {}, { tool: 'maps' })],
    [runs(4, {}, { tool: 'maps' })],
    'runs',
    'runs grew 2x',
  ],
  'a loop': [[runs(2, {})], [runs(2, {}, {}, {})], 'calls_per_run', 'calls per run rose (1.0 to 3.0)'],
  'a loop in a cheap step': [
    [runs(2, {}, { ...mini, step: 'check' })],
    [runs(2, {}, ...Array(9).fill({ ...mini, step: 'check' }))],
    'calls_per_run',
    'calls per run rose',
  ],
  'a new step on an old path': [
    [runs(2, {})],
    [runs(2, {}, { ...sonnet, step: 'review' })],
    'calls_per_run',
    'calls per run rose',
  ],
  'a sub-agent in more of the same runs': [
    [runs(3, {}), runs(1, {}, policy)],
    [runs(1, {}), runs(3, {}, policy)],
    'calls_per_run',
    'refund > triage > policy: calls per run rose',
  ],
  'a second agent in more of the same runs': [
    [runs(3, {}), runs(1, {}, { agents: ['audit'], input: 9000 })],
    [runs(1, {}), runs(3, {}, { agents: ['audit'], input: 9000 })],
    'calls_per_run',
    'refund > audit: calls per run rose',
  ],
  'longer prompts': [
    [runs(2, { cached: 1000 })],
    [runs(2, { input: 4800, cached: 2400 })],
    'tokens_per_call',
    'prompts grew 2.4x',
  ],
  'longer output': [[runs(2, {})], [runs(2, { output: 900 })], 'tokens_per_call', 'output grew 4.5x'],
  'longer prompts on one of two models of a step': [
    [runs(2, {}, mini)],
    [runs(2, { input: 9000 }, mini)],
    'tokens_per_call',
    'prompts grew',
  ],
  'prompts that reach long-context rates': [
    [runs(2, { ...sonnet, input: 150_000 })],
    [runs(1, { ...sonnet, input: 150_000 }), runs(1, { ...sonnet, input: 250_000 })],
    'tokens_per_call',
    'prompts grew 33%, into long-context rates',
  ],
  'a model that is new on an old path': [
    [runs(2, { cached: 1000 })],
    [runs(2, { ...sonnet, cached: 1000 })],
    'model_mix',
    'calls moved from gpt-4o to claude-sonnet-4-5',
  ],
  'a new model under a new step name': [
    [runs(2, { step: 'ask gpt' })],
    [runs(2, { ...sonnet, step: 'ask claude' })],
    'model_mix',
    'calls moved from',
  ],
  'short calls that move to the model of the long ones': [
    [runs(3, mini), runs(1, { input: 9000 })],
    [runs(1, mini), runs(2, { ...mini, model: 'gpt-4o' }), runs(1, { input: 9000 })],
    'model_mix',
    'calls moved from gpt-4o-mini to gpt-4o',
  ],
  'another tier': [
    [runs(2, { attributes: { 'openai.response.service_tier': 'batch' } })],
    [runs(2, {})],
    'model_mix',
    'calls moved from the batch tier to the standard tier',
  ],
  'fewer cache hits': [
    [runs(2, { input: 400, cached: 1600 })],
    [runs(2, {})],
    'cache',
    'the cache hit rate fell (80% to 0%)',
  ],
  'a cache that is new': [
    [runs(2, sonnet)],
    [runs(2, { ...sonnet, input: 200, cached: 1500, written: 300 })],
    'cache',
    'the cache hit rate rose',
  ],
  'a higher price': [
    [runs(2, { model: 'gpt-4.1', cached: 900 })],
    [runs(2, { model: 'gpt-4.1', cached: 900 })],
    'price',
    'the price of gpt-4.1 rose',
  ],
  'a dearer tool': [[runs(2, {}, { tool: 'ocr' })], [runs(2, {}, { tool: 'ocr' })], 'price', 'the price of ocr rose'],
  'a dearer fee': [
    [runs(2, { model: 'claude-haiku-4-5', attributes: searches(2) })],
    [runs(2, { model: 'claude-haiku-4-5', attributes: searches(2) })],
    'price',
    'the price of claude-haiku-4-5 rose',
  ],
  'a new business type': [
    [runs(2, {})],
    [runs(2, {}), labelled({ business_type: 'sales' }, runs(3, {}))],
    'new',
    'sales > triage: it is new',
  ],
  'a new path beside an old one': [
    [runs(2, {})],
    [runs(2, {}), runs(3, { agents: ['faq'] })],
    'new',
    'refund > faq: it is new',
  ],
  'a path that ended': [[runs(2, {}, policy)], [runs(2, {})], 'ended', 'refund > triage > policy: it ended'],
  'more searches': [
    [runs(2, { ...sonnet, attributes: searches(1) })],
    [runs(2, { ...sonnet, attributes: searches(4) })],
    'other',
    'fees and paid tools cost more',
  ],
  'calls that move to an unpriced model': [
    [runs(4, {})],
    [runs(1, {}), runs(3, unknown)],
    'other',
    'this is no saving',
  ],
  'more runs at a self-reported cost': [[runs(2, reported(0.5))], [runs(4, reported(0.5))], 'runs', 'runs grew 2x'],
}

/** Nothing that costs money changed. */
const HARMLESS: Record<string, [before: Runs[], after: Runs[]]> = {
  'the same week again': [[runs(2, {}, policy, mini)], [runs(2, {}, policy, mini)]],
  'runs that move to another tenant': [[runs(2, {})], [labelled({ tenant_id: 'globex' }, runs(2, {}))]],
  'a new step name and prompt version': [
    [runs(2, {})],
    [labelled({ prompt_version: 'v2' }, runs(2, { step: 'reply' }))],
  ],
  'more unpriced calls in each run': [[runs(2, {})], [runs(2, {}, unknown, unknown)]],
  'more runs that are wholly unpriced': [[runs(2, {})], [runs(2, {}), runs(5, unknown)]],
}

let ledger: TestLedger
const explain = (name: string, query = {}) => ledger.get('/explain', { ...WEEK, where: `tag.case=${name}`, ...query })
const nonZero = (drivers) => drivers.filter(({ change_usd }) => change_usd !== '0')

beforeAll(async () => {
  ledger = await testLedger(SETTINGS)
  const stories = Object.entries({ ...PLANTED, ...HARMLESS })
  await ledger.send(
    stories.flatMap(([name, [before, after]]) => story(name, (day) => ({ 1: before, 8: after })[day] ?? [])),
  )
})

describe('a planted cause takes the whole change', () => {
  test.each(Object.entries(PLANTED))('%s', async (name, [, , driver, words]) => {
    const { drivers, change_usd, summary } = await explain(name)
    expect(nonZero(drivers)).toEqual([{ driver, change_usd }])
    expect(summary.join(' ')).toContain(words)
  })
})

describe('no driver moves', () => {
  test.each(Object.keys(HARMLESS))('%s', async (name) => {
    const { drivers, movers, summary } = await explain(name)
    expect([nonZero(drivers), movers]).toEqual([[], []])
    expect(summary[0]).toMatch(/^No change: \$/)
  })
})

test.each(['business_type', 'tenant', 'model', 'run', 'tag.case', 'hour', 'day', 'week', 'month'])(
  'by %s, the drivers are the same and the movers add up',
  async (by) => {
    const [usual, answer] = await Promise.all([
      ledger.get('/explain', WEEK),
      ledger.get('/explain', { ...WEEK, by, limit: 3 }),
    ])
    expect(answer.drivers).toEqual(usual.drivers)
    const changes = answer.movers.map((mover) => parseUsd(mover.change_usd))
    expect(changes.reduce((sum, change) => sum + change, parseUsd(answer.rest_change_usd))).toBe(
      parseUsd(usual.change_usd),
    )
    const sizes = changes.map((change) => Math.abs(Number(change)))
    expect(sizes).toEqual(sizes.toSorted((a, b) => b - a))
    expect(answer.movers[0][by]).toBe(answer.movers[0].value)
  },
)

test('a day is set against the same day of the week before', async () => {
  const { movers } = await explain('more runs', { by: 'day' })
  expect(movers).toMatchObject([{ day: '2026-09-15', before_usd: '0.168', after_usd: '0.252', change_usd: '0.084' }])
})

test('a tenant that merely moved shows among the movers', async () => {
  const { movers } = await explain('runs that move to another tenant', { by: 'tenant' })
  expect(movers).toMatchObject([
    { tenant: 'acme', change_usd: '-0.014' },
    { tenant: 'globex', change_usd: '0.014' },
  ])
})

test('unpriced calls are mentioned', async () => {
  const { summary, unpriced_calls } = await explain('more unpriced calls in each run')
  expect(unpriced_calls).toEqual({ before: 0, after: 4 })
  expect(summary.at(-1)).toBe('This leaves out 4 unpriced calls, and 0 in the period before.')
})

test('a period with nothing before it, and one with nothing at all', async () => {
  const first = await explain('more runs', { period: '2026-W37' })
  expect(first.summary).toEqual(['$0.168, with nothing in the period before to compare it with.'])
  const empty = await ledger.get('/explain', { period: '2025-01' })
  expect(empty).toMatchObject({ change_usd: '0', data_days: { first: '2026-09-08', last: '2026-09-15' } })
})

test('two dimensions are refused', async () => {
  await expect(explain('a loop', { by: 'tenant,agent' })).rejects.toThrow(/400.*one dimension at a time/)
})
