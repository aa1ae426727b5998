import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { tangledTraces } from '../support/tangled-traces.ts'

type Step = Record<string, string>

const question = fc.record({
  by: fc.subarray(
    [
      'tenant',
      'business_type',
      'business_path',
      'agent',
      'step',
      'model',
      'tag.user_tier',
      'user',
      'hour',
      'day',
      'month',
    ],
    {
      maxLength: 2,
    },
  ),
  where: fc.subarray(['tenant=acme', 'tenant=', 'model!=gpt-4o', "tenant=O'Neil\t東京\\"], { maxLength: 2 }),
  from: fc.constantFrom('2026-09-01', '2026-09-14', '2026-09-13T23:59:59Z'),
  to: fc.constantFrom('2026-11-01', '2026-09-15', '2026-09-14T09:00:00.5Z'),
  tz: fc.constantFrom('UTC', 'UTC', 'Asia/Kolkata'),
})

const OFFSETS = { UTC: '+00:00', 'Asia/Kolkata': '+05:30' }
const CLOCKS = Object.fromEntries(
  Object.keys(OFFSETS).map((timeZone) => [
    timeZone,
    new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' }),
  ]),
)

function labelOf(step: Step, dimension: string, tz: string): string | null {
  const [day, clock] = CLOCKS[tz].format(new Date(step.start_time)).split(' ')
  const hour = `${day}T${clock.slice(0, 2)}:00:00${tz === 'UTC' ? 'Z' : OFFSETS[tz]}`
  return { hour, day, month: `${day.slice(0, 7)}-01`, 'tag.user_tier': step.user_tier }[dimension] ?? step[dimension]
}

function measuresOf(steps: Step[]) {
  return {
    runs: new Set(steps.map((step) => step.run)).size,
    calls: steps.reduce((total, step) => total + Number(step.calls), 0),
    cost_usd: formatUsd(steps.reduce((total, step) => total + parseUsd(step.cost_usd), 0n)),
  }
}

/** Asks random questions, and checks each answer against a plain sum of the billed steps. */
async function expectAnswersToMatchSteps(warehouse: TestLedger) {
  const billed: Step[] = await warehouse.ledger.warehouse.engine.query(
    "SELECT *, tags['user_tier'] AS user_tier FROM billed_steps",
  )
  const property = fc.asyncProperty(question, fc.constantFrom(undefined, 2), async (asked, limit) => {
    const { by, where, tz } = asked
    const [from, to] = [asked.from, asked.to].map((time) =>
      Date.parse(time.includes('T') ? time : `${time}T00:00${OFFSETS[tz]}`),
    )
    const tenants = where.filter((filter) => filter.startsWith('tenant=')).map((filter) => filter.slice(7))
    const steps = billed
      .filter((step) => from <= Date.parse(step.start_time) && Date.parse(step.start_time) < to)
      .filter(
        (step) =>
          (tenants.length === 0 || tenants.includes(step.tenant)) &&
          !(where.includes('model!=gpt-4o') && step.model === 'gpt-4o'),
      )

    const report = await warehouse.report({ ...asked, by: by.join(), ...(limit && { limit }) })
    const isIn = (row: Step) => (step: Step) =>
      by.every((dimension) => (labelOf(step, dimension, tz) || null) === row[dimension])
    expect(report.total).toMatchObject(measuresOf(steps))
    for (const row of report.rows) expect(row).toMatchObject(measuresOf(steps.filter(isIn(row))))
    const rest = by.length === 0 ? [] : steps.filter((step) => !report.rows.some((row: Step) => isIn(row)(step)))
    expect(report.other ?? measuresOf([])).toMatchObject(measuresOf(rest))
  })
  await fc.assert(property, { seed: 7, numRuns: 25 })
}

describe.each(['UTC', 'Asia/Kolkata'])('in a warehouse kept in %s', (timezone) => {
  test('reports and views equal the steps, whether days are rolled up, stale or both', async () => {
    const spans = fc.sample(tangledTraces, { seed: timezone.length, numRuns: 1 })[0]
    let warehouse = await testLedger(`timezone: ${timezone}`)
    await warehouse.send(spans.filter((span) => span.traceId !== 'trace-3'))
    warehouse = await warehouse.reopen()
    expect((await warehouse.get('/status')).stale_days).toBe(0)
    await expectAnswersToMatchSteps(warehouse)

    await warehouse.send(spans.filter((span) => span.traceId === 'trace-3'))
    // Or the stale days would be rolled up a few seconds into the questions.
    await warehouse.ledger.pipeline.worker?.stop(false)
    const { engine } = warehouse.ledger.warehouse
    const { total } = await warehouse.report()
    for (const view of [
      'cost_by_business_path',
      'cost_by_agent',
      'cost_by_tenant',
      'cost_by_step',
      'cost_by_run',
      'cost_weekly',
      'steps',
    ]) {
      const sums = await engine.query(`SELECT sum(cost_usd) AS cost_usd, sum(calls) AS calls FROM ${view}`)
      expect(sums, view).toEqual([{ cost_usd: total.cost_usd, calls: total.calls }])
    }
    await expectAnswersToMatchSteps(warehouse)

    warehouse = await warehouse.reopen()
    await warehouse.configure('timezone: America/Los_Angeles')
    warehouse = await warehouse.reopen()
    await expectAnswersToMatchSteps(warehouse)
  })
})
