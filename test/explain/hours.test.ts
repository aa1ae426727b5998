import { beforeAll, expect, test } from 'vitest'
import type { SpanSpec } from '../../demo/otlp.ts'
import { Random } from '../../demo/random.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { MONDAY, WEEK } from './support.ts'

/** Wednesday 16 September at 20:00 UTC, too late to show in that day's cost. */
const START = 9 * 24 + 20
const random = new Random(1)
const noisy = (tokens: number) => Math.round(tokens * (0.8 + 0.4 * random.fraction()))
const usualRuns = (hour: number) => (hour % 24 >= 8 && hour % 24 < 18 ? 2 : 1)

const STORIES: Record<string, (hour: number) => { runs: number; input: number }> = {
  prompts: (hour) => ({ runs: usualRuns(hour), input: noisy(hour < START ? 2000 : 5000) }),
  traffic: (hour) => ({ runs: usualRuns(hour) * (hour < START ? 1 : 3), input: noisy(2000) }),
  arrival: (hour) => ({ runs: hour < START ? 0 : 1, input: 2000 }),
  ending: (hour) => ({ runs: hour < START - 7 * 24 ? 1 : 0, input: 2000 }),
}

let ledger: TestLedger

beforeAll(async () => {
  ledger = await testLedger()
  const spans = Object.entries(STORIES).flatMap(([name, at]) =>
    Array.from({ length: 14 * 24 }, (_, hour) => {
      const { runs, input } = at(hour)
      return Array.from(
        { length: runs },
        (_, run): SpanSpec => ({
          traceId: `${name} ${hour} ${run}`,
          spanId: 'call',
          startMs: MONDAY + hour * 3_600_000 + run * 60_000,
          attributes: { business_type: name, 'llm.model': 'gpt-4o', 'llm.input_tokens': input, 'llm.output_tokens': 9 },
        }),
      )
    }).flat(),
  )
  await ledger.send(spans)
})

test('the hour is found for dearer runs, more runs, and a path that begins or ends', async () => {
  const { movers, summary } = await ledger.get('/explain', { ...WEEK, hours: 'true' })
  expect(Object.fromEntries(movers.map(({ value, since, since_hour }) => [value, `${since} ${since_hour}`]))).toEqual({
    prompts: '2026-09-16 20',
    traffic: '2026-09-16 20',
    arrival: '2026-09-16 20',
    ending: '2026-09-09 20',
  })
  expect(summary[1]).toContain('from Wednesday 16 Sep at about 20:00')
})

test("the hour is that of the period's time zone, and is given only when asked for", async () => {
  const query = { ...WEEK, where: 'business_type=prompts', tz: 'Asia/Tokyo' }
  const asked = await ledger.get('/explain', { ...query, hours: 'true' })
  expect(asked.movers).toMatchObject([{ since: '2026-09-17', since_hour: 5 }])
  expect((await ledger.get('/explain', query)).movers).toMatchObject([{ since_hour: null }])
})
