import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseUsd } from '../../pricing/money.ts'
import { readDays } from '../../queries/days.ts'
import { bridgePath } from '../../queries/explain/bridge.ts'
import { readLines } from '../../queries/explain/lines.ts'
import { Source } from '../../queries/explain/source.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { testLedger } from '../support/ledger.ts'
import { story, WEEK } from './support.ts'

const tokens = fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 150_000, max: 260_000 }))
const call = fc.record({
  agents: fc.constantFrom([], ['triage'], ['triage'], ['triage', 'policy'], ['faq']),
  step: fc.constantFrom('plan', 'plan', 'answer', 'check'),
  model: fc.constantFrom('gpt-4.1', 'claude-sonnet-4-5', 'house-8b', 'free-1b'),
  input: tokens,
  cached: tokens,
  written: tokens,
  output: tokens,
  tool: fc.constantFrom(undefined, undefined, undefined, 'ocr'),
  attributes: fc.constantFrom(
    {},
    {},
    { 'gen_ai.usage.cost': 0.37 },
    { 'tool.name': 'ocr' },
    { 'gen_ai.usage.server_tool_use.web_search_requests': 3 },
    { 'openai.response.service_tier': 'batch' },
  ),
})
const week = fc.array(
  fc.record({
    count: fc.integer({ min: 1, max: 3 }),
    calls: fc.array(call, { minLength: 1, maxLength: 6 }),
    labels: fc.record({ business_type: fc.constantFrom('refund', 'refund', 'sales', undefined) }),
  }),
  { maxLength: 5, size: 'max' },
)

test('whatever the weeks hold, the drivers add up to the change in the report', async () => {
  const ledger = await testLedger(`
prices:
  - { model: gpt-4.1, from: 2026-09-14, discount: 33.3 }
  - { model: free-1b, rates: { input: 0, output: 0 } }
  - { model: free-1b, from: 2026-09-14, rates: { input: 0.7, output: 0.9 } }
tools: [{ name: ocr, per_call: 0.01 }, { name: ocr, per_call: 0.013, from: 2026-09-14 }]`)
  const cases = fc.sample(fc.tuple(week, week), { seed: 11, numRuns: 15 })
  await ledger.send(
    cases.flatMap(([before, after], name) => story(`${name}`, (day) => ({ 1: before, 8: after })[day] ?? [])),
  )
  const costs = async (period: string) =>
    new Map(
      (await ledger.report({ period, by: 'tag.case' })).rows.map((row) => [row['tag.case'], parseUsd(row.cost_usd)]),
    )
  const [before, after] = [await costs('2026-W37'), await costs(WEEK.period)]
  const sum = (parts) => parts.reduce((soFar, { change_usd }) => soFar + parseUsd(change_usd), 0n)

  for (const name of cases.keys()) {
    const answer = await ledger.get('/explain', { ...WEEK, where: `tag.case=${name}` })
    const change = (after.get(`${name}`) ?? 0n) - (before.get(`${name}`) ?? 0n)
    expect([parseUsd(answer.change_usd), sum(answer.drivers), sum(answer.movers)]).toEqual([change, change, change])
    for (const path of answer.movers) expect(sum(path.drivers)).toBe(parseUsd(path.change_usd))
    expect(JSON.stringify(answer)).not.toMatch(/NaN|Infinity|∞|undefined/)
  }

  const { db } = ledger.ledger.warehouse
  const context = { db, settings: ledger.ledger.pipeline.rulebook.current.settings, tenant: null, now: Date.now() }
  const period = await resolvePeriod(context, { from: '2026-09-07', to: '2026-09-21' })
  const { after: lines } = await readLines(new Source(context, period, [], await readDays(db)))
  const runs = fc.integer({ min: 1, max: 1000 })
  const some = fc.subarray(lines.slice(0, 60))
  // The bridge refuses to round away more than a few picodollars, so this shows that nothing is plugged in.
  fc.assert(
    fc.property(some, some, runs, runs, (earlier, later, runsBefore, runsAfter) => {
      const bridge = bridgePath({ before: earlier, after: later }, { before: runsBefore, after: runsAfter })
      const cost = (side) => side.reduce((soFar, line) => soFar + line.cost, 0n) / 10n ** 18n
      expect(Object.values(bridge).reduce((a, b) => a + b)).toBe(cost(later) - cost(earlier))
      const unchanged = bridgePath({ before: earlier, after: earlier }, { before: runsBefore, after: runsBefore })
      expect(Object.values(unchanged).filter(Boolean)).toEqual([])
    }),
    { seed: 11, numRuns: 300 },
  )
})
