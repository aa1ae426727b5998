import { expect, test } from 'vitest'
import { DAY, MONDAY, WEEK } from '../runs/agent.ts'
import { demoSpans } from '../support/demo.ts'
import { testLedger } from '../support/ledger.ts'

test("the demo's planted waste shows up, and nothing else does", async () => {
  const isWanted = (at: number) =>
    (at >= MONDAY && at < MONDAY + 7 * DAY) || (at >= MONDAY - 14 * DAY && at < MONDAY - 10 * DAY)
  const ledger = await testLedger()
  await ledger.send(demoSpans(MONDAY + 7 * DAY, isWanted))
  const { causes } = await ledger.get('/waste', WEEK)
  expect(
    causes
      .filter(({ findings }) => findings > 2)
      .map(({ kind, agent }) => `${agent} ${kind}`)
      .sort(),
  ).toEqual([
    'clause_analyst context_bloat',
    'concierge cache_waste',
    'concierge redundant_tool_calls',
    'concierge retries',
    'policy context_bloat',
    'triage cache_waste',
    'triage runaway_loop',
    'triage tool_result_replay',
  ])
})
