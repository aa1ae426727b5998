import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { Changes } from '../../alerts/live/changes.ts'
import { RateWatch } from '../../alerts/live/rate-watch.ts'
import { RunWatch } from '../../alerts/live/run-watch.ts'
import { badOutput } from '../../alerts/rules/bad-output.ts'
import { findJump } from '../../alerts/rules/jump.ts'
import { toolFailures } from '../../alerts/rules/tool-failures.ts'
import type { SpanSpec } from '../../demo/otlp.ts'
import { Random } from '../../demo/random.ts'
import { setClock } from '../support/clock.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, contextOf, DAY, MINUTE, PRICES, root, run, toolCalls } from './support.ts'

setClock()

const SETTINGS = `${PRICES}alerts:
  cost_per_run: { "*": 1, legal: 5, "refund>triage": 0.3 }
`

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger(SETTINGS)
})

/** Sends spans, and returns what a watch finds in just those. */
async function follow(watch: RunWatch | RateWatch) {
  const changes = new Changes()
  await changes.next(contextOf(ledger))
  return async (spans: SpanSpec[], laterMs = 0) => {
    if (spans.length > 0) await ledger.send(spans)
    const context = contextOf(ledger, Date.now() + laterMs)
    return watch.look(context, await changes.next(context))
  }
}

describe('runs', () => {
  test('steps are counted over all the traces of a run, and the limit itself is allowed', async () => {
    const send = await follow(new RunWatch())
    const at = Date.now() - 5 * MINUTE
    const labels = { tenant_id: 'acme', business_type: 'faq' }
    expect(await send(run('loop', 13, at, labels, 'first'))).toEqual([])
    expect(await send(run('loop', 12, at + MINUTE, labels, 'second'))).toEqual([])
    expect(await send(run('loop', 1, at + 2 * MINUTE, labels, 'third'))).toMatchObject([
      { rule: 'steps_per_run', run: 'loop', tenant: 'acme', value: '26', at_ms: at, subject: 'faq' },
    ])
    expect(await send([])).toEqual([])
  })

  test('a run of too many traces to settle together is judged whole, and resends add nothing', async () => {
    const send = await follow(new RunWatch())
    const trace = (index: number, startMs: number) => call(`wide${index}`, 'c', startMs, 0.02, { agent_run_id: 'wide' })
    const early = Array.from({ length: 50 }, (_, index) => trace(index, Date.now() - 180 * MINUTE))
    expect(await send(early)).toEqual([])
    expect(await send(early)).toEqual([])
    expect(await send([trace(50, Date.now())])).toMatchObject([
      { rule: 'steps_per_run', value: '51' },
      { rule: 'cost_per_run', value: '1.02' },
    ])
  })

  test("a path's own limit applies once a late parent brings the path", async () => {
    const send = await follow(new RunWatch())
    const at = Date.now() - MINUTE
    const orphan = (trace: string, dollars: number) => ({ ...call(trace, 'c', at, dollars), parentId: 'root' })
    expect(await send([orphan('cleared', 3), orphan('caught', 0.301), orphan('exact', 0.3)])).toEqual([])
    const found = await send([
      root('cleared', at, { business_type: 'legal' }),
      root('caught', at, { business_path: 'refund > triage > policy', agent_run_id: 'caught' }),
      root('exact', at, { business_path: 'refund > triage' }),
    ])
    expect(found).toMatchObject([
      { run: 'caught', summary: 'A run spent $0.301 on refund > triage; the limit is $0.30.' },
    ])
    expect(await send([], 3 * MINUTE)).toEqual([])
  })

  test('a parent is not waited for forever, nor when no path could excuse the cost', async () => {
    const send = await follow(new RunWatch())
    const orphan = (id: string, dollars: number) => ({
      ...call(id, 'c', Date.now(), dollars, { agent_run_id: id }),
      parentId: 'remote',
    })
    expect(await send([orphan('dear', 2), orphan('ruinous', 6)])).toMatchObject([{ run: 'ruinous' }])
    expect(await send([], 3 * MINUTE)).toMatchObject([{ run: 'dear', value: '2' }])
  })

  test("context use counts cached tokens against the model's window", async () => {
    const send = await follow(new RunWatch())
    const prompt = (id: string, tokens: number) =>
      call(id, 'c', Date.now(), 0, {
        agent_run_id: id,
        'gen_ai.request.model': 'gpt-4o-mini',
        'gen_ai.usage.input_tokens': tokens,
        'gen_ai.usage.cache_read.input_tokens': 100_000,
      })
    expect(await send([prompt('at', 108_800), prompt('above', 115_200)])).toMatchObject([
      { rule: 'context_use', run: 'above', value: '0.9', threshold: '0.85' },
    ])
  })

  test('a span may state its own context and window', async () => {
    const send = await follow(new RunWatch())
    const stated = { agent_run_id: 'stated', 'context.window_tokens': 7_200, 'context.max_tokens': 8_000 }
    expect(await send([call('stated', 'c', Date.now(), 0.001, stated)])).toMatchObject([
      { run: 'stated', value: '0.9' },
    ])
  })

  test("a run that serves two tenants is neither one's", async () => {
    const send = await follow(new RunWatch())
    const spans = ['a', 'b'].flatMap((tenant_id) => run("both 'é'", 20, Date.now(), { tenant_id }, tenant_id))
    expect(await send(spans)).toMatchObject([{ run: "both 'é'", tenant: '' }])
  })
})

describe('rates', () => {
  test("a tool's failures alert when they jump, and not at their usual rate or in history", async () => {
    const send = await follow(new RateWatch(ledger.ledger.warehouse, toolFailures))
    const [before, now] = [Date.now() - 3 * DAY, Date.now() - MINUTE]
    const usual = ['search', 'past'].flatMap((tool) => toolCalls(tool, 200, 2, before))
    expect(await send([...usual, ...toolCalls('flaky', 200, 80, before)])).toEqual([])
    expect(await send([...toolCalls('past', 20, 15, now - 40 * MINUTE), ...toolCalls('past', 5, 0, now)])).toEqual([])
    expect(await send([...toolCalls('flaky', 40, 18, now), ...toolCalls('search', 10, 4, now)])).toEqual([])
    expect(await send(toolCalls('search', 10, 5, now + 1))).toMatchObject([
      {
        summary: 'The tool search failed in 9 of 20 calls (45%); its norm is 1.0%.',
        run: expect.stringMatching(/^search/),
      },
    ])
  })

  test('truncated and malformed answers count together', async () => {
    const send = await follow(new RateWatch(ledger.ledger.warehouse, badOutput))
    const answers = (count: number, startMs: number, ending: Record<string, string>) =>
      Array.from({ length: count }, (_, index) =>
        call(`${Object.values(ending)} ${index}`, 'c', startMs, 0.001, { 'gen_ai.agent.name': 'writer', ...ending }),
      )
    const found = await send([
      ...answers(100, Date.now() - DAY, { 'gen_ai.response.finish_reasons': 'stop' }),
      ...answers(3, Date.now(), { 'gen_ai.response.finish_reasons': 'max_tokens' }),
      ...answers(2, Date.now(), { 'gen_ai.response.finish_reasons': 'MALFORMED_FUNCTION_CALL' }),
      ...answers(1, Date.now(), { 'error.type': 'OutputParserException', 'gen_ai.usage.output_tokens': '9' }),
    ])
    expect(found).toMatchObject([{ rule: 'bad_output', subject: 'writer', summary: expect.stringContaining('6 of 6') }])
  })

  test('a jump just after midnight is one alert, before and after the day turns over', async () => {
    const send = await follow(new RateWatch(ledger.ledger.warehouse, toolFailures))
    const midnight = Math.ceil(Date.now() / DAY) * DAY
    const idsAt = async (minutes: number, spans: SpanSpec[]) =>
      (await send(spans, midnight + minutes * MINUTE - Date.now())).map(({ id }) => id)
    const jump = [
      ...toolCalls('night', 200, 2, midnight - 3 * DAY),
      ...toolCalls('night', 10, 10, midnight + 5 * MINUTE),
    ]
    const early = await idsAt(6, jump)
    expect(early).toHaveLength(1)
    expect(await idsAt(16, toolCalls('night', 1, 0, midnight + 15 * MINUTE))).toEqual(early)
  })

  test('a steady rate is never a jump, and a sharp rise always is', () => {
    const limits = { factor: 3, min_rate: '10', min_count: 5 }
    const property = fc.property(fc.nat(), fc.integer({ min: 0, max: 12 }), (seed, percent) => {
      const random = new Random(seed)
      const bucket = (at: number, calls: number, rate: number) => {
        const bad = Array.from({ length: calls }).filter(() => random.chance(rate)).length
        return { at, calls, bad, run: '' }
      }
      const before = bucket(0, 2_000, percent / 100)
      const day = Array.from({ length: 24 }, (_, hour) => bucket(hour, 20, percent / 100))
      expect(day.filter((_, last) => findJump(day.slice(0, last + 1), before, limits))).toEqual([])
      expect(findJump([...day, bucket(24, 60, 0.7)], before, limits)).toBeDefined()
    })
    fc.assert(property, { seed: 5 })
  })
})
