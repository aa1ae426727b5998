import { expect, test } from 'vitest'
import { traceIdOf } from '../../demo/otlp.ts'
import { DAY_MS, dayOf } from '../../schema/calendar.ts'
import { setClock } from '../support/clock.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, MONTH, traffic, until } from './traffic.ts'

setClock()

/** Keeps the days from 14 September 2026 on. */
const FIRST_KEPT = Date.UTC(2026, 8, 14)
const RETENTION = `retention_days: ${Math.floor((Date.now() - FIRST_KEPT) / DAY_MS)}\n`
const OLD_DAYS = { from: '2026-09-01', to: dayOf(FIRST_KEPT, 'UTC') }

async function valuesOf({ ledger }: TestLedger, query: string): Promise<unknown[]> {
  return (await ledger.warehouse.engine.query<object>(query)).map((row) => Object.values(row)[0]).sort()
}

test('retention expires whole traces, and keeps daily totals and statements', async () => {
  let ledger = await testLedger()
  const old = traffic(2_000, { period: { from: Date.UTC(2026, 8, 10), to: Date.UTC(2026, 8, 13) } })
  await ledger.load(old.file)
  const [before, after] = [FIRST_KEPT - 100, FIRST_KEPT + 100]
  const copy = { 'gen_ai.response.id': 'chatcmpl-1' }
  await ledger.send([
    { spanId: 'root', traceId: 'straddles', startMs: before, attributes: { tenant_id: 'acme' } },
    call('child', { traceId: 'straddles', parentId: 'root', startMs: after }),
    call('first', {
      traceId: 'run begins',
      startMs: before - 60_000,
      attributes: { agent_run_id: 'r', tenant_id: 'b' },
    }),
    call('second', { traceId: 'run ends', startMs: after + 60_000, attributes: { agent_run_id: 'r', tenant_id: 'b' } }),
    call('original', { traceId: 'original', startMs: before, attributes: { ...copy, tenant_id: 'c' } }),
    call('copy', { traceId: 'copied', scope: 'proxy', startMs: after, attributes: copy }),
    call('alone', { traceId: 'expires', startMs: before - 9_000, attributes: { tenant_id: 'd' } }),
  ])
  await ledger.post(`/periods/${MONTH}/close`)
  const everything = async () => [
    await ledger.report({ by: 'day,tenant' }).then(({ rows }) => rows),
    await ledger.report({ by: 'tenant' }),
    await ledger.get('/export', { period: MONTH, format: 'json' }),
  ]
  const original = await everything()
  expect(original[1].rows).toContainEqual(expect.objectContaining({ tenant: 'c', calls: 1 }))

  await ledger.configure(RETENTION)
  await until(async () => (await valuesOf(ledger, "SELECT 1 FROM state WHERE name = 'purged_before'")).length > 0)
  const kept = ['straddles', 'run begins', 'run ends', 'original', 'copied'].map(traceIdOf).sort()
  expect(await valuesOf(ledger, 'SELECT DISTINCT trace_id FROM span_log')).toEqual(kept)
  expect(await valuesOf(ledger, 'SELECT DISTINCT trace_id FROM step_rows')).toEqual(kept)
  expect((await valuesOf(ledger, 'SELECT DISTINCT key FROM trace_index')).length).toBeLessThan(10)
  expect(await everything()).toEqual(original)

  const resent = await ledger.load(old.bodies[0])
  expect(resent).toMatchObject({ spans: 0, rejected: 512 })
  expect(resent.problems[0].cause).toMatch(/before 2026-09-14.*expired/)
  await ledger.post('/rebuild')
  await ledger.ledger.pipeline.settled()
  ledger = await ledger.reopen()
  expect(await everything()).toEqual(original)

  const frozen = await ledger.report(OLD_DAYS)
  await ledger.configure('prices:\n  - { model: gpt-4.1, rates: { input: 10, output: 10 } }\n')
  expect(await ledger.report(OLD_DAYS)).toEqual(frozen)
  const repriced = await ledger.report({ from: OLD_DAYS.to, to: '2026-10-01', where: 'tenant=acme' })
  expect(repriced.total.cost_usd).toBe('0.011')
  await expect(ledger.configure('timezone: Asia/Tokyo')).rejects.toThrow(/timezone has to stay UTC/)
})

test('old history that has just been imported waits before it expires', async () => {
  let ledger = await testLedger(RETENTION)
  await until(async () => (await valuesOf(ledger, "SELECT 1 FROM state WHERE name = 'retention_days'")).length > 0)
  for (const traceId of ['one', 'two']) {
    expect(await ledger.send([call('old', { traceId, startMs: FIRST_KEPT - DAY_MS })])).toMatchObject({ rejected: 0 })
    ledger = await (await ledger.reopen()).reopen()
  }
  expect((await ledger.report()).total.calls).toBe(2)
})
