import { expect, test, vi } from 'vitest'
import { call, traffic, until } from '../operations/traffic.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const sent = traffic(25_000)

async function replacedSteps({ ledger }: TestLedger): Promise<number> {
  const [{ replaced }] = await ledger.warehouse.engine.query<{ replaced: number }>(
    "SELECT count() - uniqExact(trace_id, span_id, metered) AS replaced FROM step_rows WHERE start_time < '2026-10-01'",
  )
  return replaced
}

async function loaded(): Promise<TestLedger> {
  const ledger = await testLedger()
  await ledger.load(sent.file)
  return ledger
}

test('after a replay, the months that it filled are merged, and no others', async () => {
  const ledger = await loaded()
  await ledger.send([call('alone', { startMs: Date.UTC(2026, 9, 20) })])
  const { pipeline, warehouse } = ledger.ledger
  const command = vi.spyOn(warehouse.engine, 'command')
  const merged = () => command.mock.calls.flatMap(([sql]) => /^OPTIMIZE .*'(.+)'/.exec(sql)?.[1] ?? [])
  await pipeline.rebuild()
  await pipeline.settled()
  await until(async () => merged().length >= 2 && (await replacedSteps(ledger)) === 0)
  expect(merged()).toEqual(['202609-1', '202609-0'])
  sent.expectIn(await ledger.report({ by: 'tenant', period: '2026-09' }))
})

test('a command leaves no replaced steps behind', async () => {
  const ledger = await loaded()
  await ledger.ledger.pipeline.rebuild()
  await ledger.ledger.pipeline.settled()
  const reopened = await ledger.reopen()
  await until(async () => (await replacedSteps(reopened)) === 0)
  sent.expectIn(await reopened.report({ by: 'tenant' }))
})

test('a server stops without waiting for the merge', async () => {
  const { pipeline, warehouse } = (await loaded()).ledger
  const { command } = warehouse.engine
  let cancel: ((error: Error) => void) | undefined
  const asked: string[] = []
  vi.spyOn(warehouse.engine, 'command').mockImplementation((sql, parameters) => {
    if (sql.includes('MERGES')) asked.push(sql.split(' ')[1])
    if (sql.includes('STOP MERGES')) cancel?.(new Error('Cancelled merging parts'))
    if (!sql.startsWith('OPTIMIZE')) return command(sql, parameters)
    return new Promise((_, reject) => {
      cancel = reject
    })
  })
  await pipeline.rebuild()
  await until(() => cancel)
  await pipeline.stop(false)
  expect(asked).toEqual(warehouse.engine.shared ? [] : ['STOP', 'START'])
})
