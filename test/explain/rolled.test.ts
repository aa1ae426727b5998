import { expect, test } from 'vitest'
import { testLedger } from '../support/ledger.ts'
import { story, WEEK } from './support.ts'

const FILTERS = [
  [],
  ['business_type=refund'],
  ['business_type=refund', 'business_type=sales'],
  ['business_type!=sales'],
  ['agent=triage'],
  ['agent=triage', 'agent=policy'],
  ['model=gpt-4o', 'step=plan'],
]

test('under any filter, an explanation is the same from the rollup as from the steps', async () => {
  const calls = [
    { agents: ['triage'], step: 'plan' },
    { agents: ['triage', 'policy'], step: 'plan' },
    { agents: ['triage'], step: 'answer', attributes: { business_type: 'sales' } },
  ]
  const ledger = await testLedger()
  await ledger.send(
    story('mixed', (day) => [{ count: 1 + Math.floor(day / 7), calls, labels: { business_type: 'refund' } }]),
  )
  const explain = (asked, more = []) =>
    Promise.all(FILTERS.map((where) => asked.get('/explain', { ...WEEK, where: [...where, ...more] })))
  // No rollup has sessions.
  const fromSteps = await explain(ledger, ['session!=none'])
  const fromRollup = await explain(await ledger.reopen())
  const figures = ({ where, ...rest }) => rest
  expect(fromRollup.map(figures)).toEqual(fromSteps.map(figures))
  expect(fromSteps.map(({ change_usd }) => change_usd)).not.toContain('0')
})
