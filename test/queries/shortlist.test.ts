import { describe, expect, test, vi } from 'vitest'
import { Random } from '../../demo/random.ts'
import { callCosting, DOLLAR_PRICES } from '../support/calls.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const DAYS = ['2026-09-14', '2026-09-15', '2026-09-16']
const PERIOD = { from: '2026-09-14', to: '2026-09-17' }

/** Over 2,000 users and tenants on the first two days, and few on the third. */
function crowd(dollarsOf: (rank: number, random: Random) => number) {
  const random = new Random(11)
  return DAYS.flatMap((day, index) =>
    Array.from({ length: index < 2 ? 2_400 : 40 }, (_, rank) => rank)
      .filter(() => random.chance(0.9))
      .map((rank) =>
        callCosting(dollarsOf(rank, random), `${day}T12:00Z`, {
          'user.id': `user-${rank}`,
          team: `team-${rank}`,
          ...(rank !== 3 && { tenant_id: `O'Neil ${rank}` }),
        }),
      ),
  )
}

const QUESTIONS = ['user', 'tenant', 'tag.team'].flatMap((by) =>
  [1, 7, 60, 700].map((limit) => ({ by, limit, ...PERIOD })),
)

/** Returns how many of the answers came from a shortlist. */
async function expectRollupToAgreeWithSteps(spans: ReturnType<typeof callCosting>[]) {
  let warehouse: TestLedger = await testLedger(DOLLAR_PRICES)
  await warehouse.send(spans)
  warehouse = await warehouse.reopen()
  const asked = vi.spyOn(warehouse.ledger.warehouse.engine, 'query')
  for (const question of QUESTIONS) {
    const { total, rows, other } = await warehouse.report(question)
    // No rollup has the session, so this is summed from the steps.
    expect(await warehouse.report({ ...question, where: 'session=' }), JSON.stringify(question)).toMatchObject({
      total,
      rows,
      other,
    })
  }
  return asked.mock.calls.filter(([query]) => /daily_rollup.*cityHash64/.test(query)).length
}

describe('the dearest of very many labels', () => {
  test('are those of the steps when a few spend most, some of them on one day only', async () => {
    const spans = crowd((rank, random) => (random.chance(0.2) ? 0.001 : (1 + random.fraction()) / (1 + rank)))
    const steady = DAYS.map((day) => callCosting(0.002, `${day}T13:00Z`, { 'user.id': 'user-5' }))
    const overnight = ['2026-09-14T23:59Z', '2026-09-15T00:01Z'].map((at) =>
      callCosting(0.0001, at, { agent_run_id: 'overnight', 'user.id': 'user-2000' }),
    )
    expect(await expectRollupToAgreeWithSteps([...spans, ...steady, ...overnight])).toBe(9)
  })

  test('are compared with what each of them cost in the period before', async () => {
    let warehouse = await testLedger(DOLLAR_PRICES)
    await warehouse.send(crowd((rank, random) => (1 + random.fraction()) / (1 + rank)))
    warehouse = await warehouse.reopen()
    const before = await warehouse.report({ by: 'tenant', from: DAYS[0], to: DAYS[1] })
    const costs = new Map(before.rows.map((row) => [row.tenant, row.cost_usd]))
    const asked = vi.spyOn(warehouse.ledger.warehouse.engine, 'query')
    const { rows } = await warehouse.report({ by: 'tenant', limit: 40, compare: 'true', from: DAYS[1], to: DAYS[2] })
    expect(asked.mock.calls.some(([query]) => /daily_rollup.*cityHash64/.test(query))).toBe(true)
    expect(rows).toHaveLength(40)
    expect(rows.map((row) => row.previous_cost_usd)).toEqual(rows.map((row) => costs.get(row.tenant) ?? '0'))
  })

  test('include one that never leads a day', async () => {
    const spans = DAYS.flatMap((day) => [
      ...Array.from({ length: 2_100 }, (_, rank) => callCosting(1, `${day}T12:00Z`, { 'user.id': `${day}-${rank}` })),
      callCosting(0.9, `${day}T12:00Z`, { 'user.id': 'steady' }),
    ])
    let warehouse = await testLedger(DOLLAR_PRICES)
    await warehouse.send(spans)
    warehouse = await warehouse.reopen()
    const { rows } = await warehouse.report({ by: 'user', limit: 1, ...PERIOD })
    expect(rows).toMatchObject([{ user: 'steady', cost_usd: '2.7', runs: 3 }])
  })

  test('leave the right number of runs to the rest when a run has several labels', async () => {
    const shared = [0, 2_001, 2_002].map((rank, index) =>
      callCosting(0.0001, `${DAYS[index]}T12:00Z`, { agent_run_id: 'shared', 'user.id': `user-${rank}` }),
    )
    expect(await expectRollupToAgreeWithSteps([...crowd((rank) => 1 / (1 + rank)), ...shared])).toBe(9)
  })
})
