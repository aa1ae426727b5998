import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'
import { call, exportRequest, until } from '../operations/traffic.ts'
import { setClock } from '../support/clock.ts'
import { testLedger } from '../support/ledger.ts'

setClock()

const requestOf = (...traceIds: string[]) =>
  exportRequest(encodeProtobuf(traceIds.map((traceId) => call('call', { traceId, startMs: Date.UTC(2026, 8, 14) }))))

test('a stream of requests is stored whole, in far fewer commits', async () => {
  const ledger = await testLedger()
  const answers: Promise<Response>[] = []
  for (let index = 0; index < 200; index++) {
    answers.push(Promise.resolve(ledger.app.request('/v1/traces', requestOf(`trace ${index}`))))
    await sleep(index % 50 === 49 ? 60 : index % 3)
  }
  expect(new Set((await Promise.all(answers)).map(({ status }) => status))).toEqual(new Set([200]))
  await ledger.ledger.pipeline.settled()
  expect((await ledger.report()).total).toMatchObject({ calls: 200, cost_usd: '0.56' })
  const batches = await ledger.ledger.warehouse.engine.query('SELECT DISTINCT batch FROM span_log')
  expect(batches.length).toBeLessThan(25)
})

test('a quiet day is rolled up in the end, though the queue never empties', async () => {
  const ledger = await testLedger()
  const neverTheFirst = vi
    .spyOn(ledger.ledger.pipeline.worker.suspects, 'narrow')
    .mockImplementation((tickets) => tickets.filter(({ spans }) => spans === 1))
  await ledger.app.request('/v1/traces', requestOf('waits', 'waits too'))
  await ledger.app.request('/v1/traces', requestOf('settles'))
  await until(async () => (await ledger.report()).total.calls === 1)
  expect(await ledger.get('/status')).toMatchObject({ stale_days: 1 })

  const now = Date.now
  Date.now = () => now() + 16 * MINUTE_MS
  await until(async () => (await ledger.get('/status')).stale_days === 0, 20_000)
  expect((await ledger.report()).total.calls).toBe(1)
  neverTheFirst.mockRestore()
})
