import { expect, test, vi } from 'vitest'
import { encodeProtobuf, traceIdOf } from '../../demo/otlp.ts'
import { openWarehouse } from '../../schema/warehouse.ts'
import { testLedger } from '../support/ledger.ts'
import { call, exportRequest, traffic, until } from './traffic.ts'

test('below the disk reserve spans are refused, reads go on, and ingest resumes by itself', async () => {
  const { bodies, expectIn } = traffic(1_500)
  const ledger = await testLedger()
  const { warehouse, pipeline } = ledger.ledger
  await ledger.load(bodies[0])
  const before = await ledger.report()

  const disk = vi.spyOn(warehouse.engine, 'diskSpace').mockResolvedValue({ freeBytes: 50e6, totalBytes: 1e11 })
  await until(() => pipeline.whyNotReady())
  const refused = await ledger.app.request('/v1/traces', exportRequest(bodies[1]))
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1'])
  expect((await ledger.get('/status')).ingest_refusal).toMatch(/47 MiB free.*256 MiB/)
  expect(await ledger.report()).toEqual(before)

  // As little is free, but of a small disk.
  disk.mockResolvedValue({ freeBytes: 50e6, totalBytes: 64e6 })
  await until(() => pipeline.whyNotReady() === null)
  await ledger.load(Buffer.concat(bodies.slice(1)))
  expectIn(await ledger.report({ by: 'tenant' }))
})

test('a batch that cannot be settled is set aside, and holds up no other', async () => {
  const ledger = await testLedger()
  const { warehouse, pipeline } = ledger.ledger
  const constraint = `CONSTRAINT refuses CHECK trace_id != '${traceIdOf('bad')}'`
  await warehouse.engine.command(`ALTER TABLE step_rows ADD ${constraint}`)
  for (const traceId of ['good', 'bad', 'better']) await ledger.load(encodeProtobuf([call('call', { traceId })]), false)
  await until(async () => (await pipeline.backlog()).spans === 1 && pipeline.worker?.suspects.setAside.length === 1)
  await ledger.send([call('call', { traceId: 'later' })])
  expect((await ledger.report()).total.calls).toBe(3)
  await until(async () => /refuses/.test((await ledger.get('/status')).worker_failure))

  await warehouse.engine.command('ALTER TABLE step_rows DROP CONSTRAINT refuses')
  await until(async () => (await pipeline.backlog()).spans === 0)
  expect((await ledger.report()).total.calls).toBe(4)
  expect(pipeline.worker?.handoff.size).toBe(0)
})

test('a warehouse from a newer version is refused by name', async () => {
  const { ledger, location } = await testLedger()
  await ledger.warehouse.engine.insertTsv('migrations', ['name', 'release'], Buffer.from('999_future.sql\t9.1.0\n'))
  await expect(openWarehouse(location)).rejects.toThrow(/spanledger 9\.1\.0 .*Upgrade/)
})
