import { beforeAll, expect, test } from 'vitest'
import { Random } from '../../demo/random.ts'
import { explain } from '../../queries/explain/explain.ts'
import { beginsTheDayBefore, findShift } from '../../queries/explain/onset.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { DAY_MS } from '../../schema/calendar.ts'
import { readTenantTables, scopeToTenant } from '../../schema/tenant-scope.ts'
import { demoSpans } from '../support/demo.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { MONDAY, type Runs, story, WEEK } from './support.ts'

const RHYTHM = [6, 6, 5, 6, 4, 1, 1]
const daily = (day: number, input: number, labels = {}): Runs[] => [
  { count: RHYTHM.at(day % 7), calls: [{ input }], labels: { prompt_version: 'v7', ...labels } },
]

const STORIES: Record<string, [onDay: (day: number) => Runs[], timing: object, firstDay?: number]> = {
  'from Tuesday, with a version': [
    (day) => (day < 8 ? daily(day, 2000) : daily(day, 4800, { prompt_version: 'v8' })),
    { since: '2026-09-15', until: null, ongoing: true, new_prompt_version: 'v8', cause: 'prompts grew 2.4x' },
  ],
  'from Saturday, when traffic falls anyway': [(day) => daily(day, day < 12 ? 2000 : 6000), { since: '2026-09-19' }],
  'from Wednesday afternoon': [
    (day) =>
      day === 9
        ? [2000, 2000, 2000, 4800, 4800].map((input) => ({ count: 1, calls: [{ input }] }))
        : daily(day, day < 9 ? 2000 : 4800),
    { since: '2026-09-16', cause: 'prompts grew 2.4x' },
    -14,
  ],
  'from Monday': [(day) => daily(day, day < 7 ? 2000 : 1000), { since: '2026-09-14', cause: 'prompts shrank 50%' }],
  'on two days only': [
    (day) => daily(day, day === 9 || day === 10 ? 9000 : 2000),
    { since: '2026-09-16', until: '2026-09-17', ongoing: false },
  ],
  'from the week before': [(day) => daily(day, day < 3 ? 2000 : 6000), { since: '2026-09-10', ongoing: true }, -14],
  'after a spike in the week before': [(day) => daily(day, day === 2 ? 9000 : 2000), { since: '2026-09-10' }, -14],
  'with a version that came days earlier': [
    (day) => daily(day, day < 10 ? 2000 : 6000, day < 5 ? {} : { prompt_version: 'v8' }),
    { since: '2026-09-17', new_prompt_version: null },
  ],
  'after a larger rise that both weeks have': [
    (day) => daily(day, day < -2 ? 1000 : day < 10 ? 8000 : 10_000),
    { since: '2026-09-17', cause: 'prompts grew 25%' },
    -14,
  ],
  'a path that began': [(day) => (day < 9 ? [] : daily(day, 2000)), { since: '2026-09-16', ongoing: true }],
  'a path that ended': [(day) => (day < 5 ? daily(day, 2000) : []), { since: '2026-09-12', cause: 'it ended' }],
}

let ledger: TestLedger

beforeAll(async () => {
  ledger = await testLedger()
  await ledger.send(Object.entries(STORIES).flatMap(([name, [onDay, , firstDay]]) => story(name, onDay, firstDay)))
})

test.each(Object.entries(STORIES))('a move is dated: %s', async (name, [, timing]) => {
  const { movers } = await ledger.get('/explain', { ...WEEK, where: `tag.case=${name}` })
  expect(movers).toMatchObject([timing])
})

test('the summary, and every ranking, tell the same story', async () => {
  const { summary, rankings } = await ledger.get('/explain', {
    ...WEEK,
    where: 'tag.case=from Tuesday, with a version',
  })
  expect(summary).toEqual([
    'Up $0.161 (79%), to $0.364 from $0.203.',
    'All of it is refund > triage: prompts grew 2.4x from Tuesday 15 Sep, with prompt version v8, and it lasted to the end of the period.',
  ])
  const since = '2026-09-15'
  expect(rankings).toMatchObject({
    agent: [{ agent: 'triage', since, new_prompt_version: 'v8' }],
    step: [{ step: 'answer', since }],
    tenant: [{ tenant: 'acme', since }],
  })
})

test('days are those of the time zone that is asked for', async () => {
  const query = { ...WEEK, tz: 'Pacific/Honolulu', where: 'tag.case=on two days only' }
  expect((await ledger.get('/explain', query)).movers).toMatchObject([{ since: '2026-09-15', until: '2026-09-16' }])
})

test('an unfinished week is set against the same part of the one before', async () => {
  const early = await testLedger()
  await early.send(story('so far', (day) => daily(day, day < 8 ? 2000 : 4800), 0, 11))
  const { warehouse, pipeline } = early.ledger
  const context = {
    db: warehouse.db,
    settings: pipeline.rulebook.current.settings,
    tenant: null,
    now: MONDAY + 10.5 * DAY_MS,
  }
  const answer = await explain(context, { period: await resolvePeriod(context, { period: 'this-week' }), where: [] })
  expect(answer).toMatchObject({ previous: { to: '2026-09-10T12:00:00Z' }, runs: { before: 23, after: 23 } })
  expect(answer.summary.join(' ')).toMatch(
    /at the same point of the period before.*Tuesday 15 Sep, and it is still going on/,
  )
})

test('noise on a weekly rhythm is seldom taken for a shift, and a real one is found in it', () => {
  const random = new Random(3)
  const weeks = (lift: number) =>
    Array.from({ length: 28 }, (_, day) => RHYTHM[day % 7] * (0.9 + 0.2 * random.fraction()) * (day >= 23 ? lift : 1))
  const starts = (lift: number) => Array.from({ length: 200 }, () => findShift(weeks(lift))?.start)
  expect(starts(1).filter((start) => start !== undefined).length).toBeLessThan(5)
  expect(starts(1.5).filter((start) => start === 23).length).toBeGreaterThan(190)
})

test('a change late in a day is dated on that day, and one at midnight is seldom dated early', () => {
  const random = new Random(4)
  const onDay23 = (lift: number, hour: number, length: number) => {
    const part = (day: number) => Math.min(1, Math.max(0, day + 1 - 23 - hour / 24))
    const dated = Array.from({ length: 200 }, () => {
      const level = (day: number) => RHYTHM[day % 7] * (0.95 + 0.1 * random.fraction()) * (1 + (lift - 1) * part(day))
      const costs = Array.from({ length: 28 }, (_, day) => level(day)).slice(-length)
      const shift = findShift(costs)
      return shift && 28 - length + shift.start - Number(beginsTheDayBefore(costs, shift, 'start'))
    })
    return dated.filter((day) => day === 23).length
  }
  for (const lift of [2.4, 1.5, 0.5]) {
    expect(onDay23(lift, 0, 14)).toBeGreaterThan(195)
    expect(onDay23(lift, 0, 28)).toBeGreaterThan(195)
    expect(onDay23(lift, 14, 28)).toBeGreaterThan(160)
  }
  expect(onDay23(2.4, 18, 28)).toBeGreaterThan(190)
})

test('the demo tells its story', async () => {
  const loading = await testLedger()
  await loading.send(demoSpans(MONDAY + 15 * DAY_MS, (at) => at >= MONDAY - 14 * DAY_MS))
  const demo = await loading.reopen()
  const rolled = await demo.get('/explain', WEEK)
  // No rollup has users, so this filter makes it read the steps.
  expect(await demo.get('/explain', { ...WEEK, where: 'user!=nobody' })).toEqual(rolled)
  const { summary, drivers } = rolled
  expect(summary[1]).toMatch(
    /of it is refund > triage > policy: prompts grew 2.4x from Tuesday 15 Sep, with prompt version v8/,
  )
  expect(summary[2]).toMatch(
    /order_support > concierge: the cache hit rate fell .* from Wednesday 16 Sep, with agent version 3.2.0/,
  )
  const ranked = drivers.toSorted((a, b) => b.change_usd - a.change_usd).map(({ driver }) => driver)
  expect(ranked.slice(0, 2)).toEqual(['tokens_per_call', 'cache'])
})

test('a viewer who is bound to a tenant is told of that tenant alone', async () => {
  const shared = await testLedger()
  const both = (day: number) => [
    ...daily(day, day < 8 ? 2000 : 4800),
    ...daily(day, day * 999, { tenant_id: 'globex' }),
  ]
  await shared.send(story('two tenants', both, 6, 9))
  const { warehouse, pipeline } = shared.ledger
  const db = scopeToTenant(warehouse.db, await readTenantTables(warehouse), 'acme')
  const context = { db, settings: pipeline.rulebook.current.settings, tenant: 'acme', now: Date.now() }
  const own = await explain(context, { period: await resolvePeriod(context, WEEK), by: 'user', where: [] })
  expect(own).toEqual(await shared.get('/explain', { ...WEEK, by: 'user', where: 'tenant=acme' }))
})
