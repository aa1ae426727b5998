import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { TraceIndex } from '../../ingest/worker/trace-index.ts'
import { exportRequest, traffic } from '../operations/traffic.ts'
import { testLedger } from '../support/ledger.ts'

test('a round that is written in pieces has the right totals, even when its first piece fails', async () => {
  const { file, expectIn } = traffic(125_000)
  const ledger = await testLedger()
  const { pipeline, warehouse } = ledger.ledger
  // One request is one round, which reads it from the log since no worker was at hand.
  const closed = vi.spyOn(pipeline.gate, 'whyNoSettling').mockReturnValue('Not yet.')
  expect((await ledger.app.request('/v1/traces', exportRequest(file))).status).toBe(200)

  const { insertBlock } = warehouse.engine
  const pieces: number[] = []
  vi.spyOn(warehouse.engine, 'insertBlock').mockImplementation(async (table, block) => {
    if (table === 'step_rows' && block.rows > 0 && pieces.push(block.rows) === 1) throw new Error('A passing fault')
    return insertBlock(table, block)
  })
  closed.mockRestore()
  await expect.poll(async () => (await pipeline.backlog()).spans, { timeout: 200_000 }).toBe(0)
  expectIn(await ledger.report({ by: 'tenant' }))
  expect(pieces[0] + pieces[1]).toBeLessThan(125_000)

  await pipeline.rebuild()
  await pipeline.settled()
  expectIn(await ledger.report({ by: 'tenant' }))
})

test('a key that is being stored while the filter of keys loads is still found', async () => {
  const { warehouse } = (await testLedger()).ledger
  const { insertBlock } = warehouse.engine
  const slowly = (table, block) => sleep(300).then(() => insertBlock(table, block))
  const index = new TraceIndex({ ...warehouse, engine: { ...warehouse.engine, insertBlock: slowly } })
  const entry = { key: 1, relation: 'batch', target: 7 } as const
  const storing = index.store([entry])
  const manyKeys = Array.from({ length: 1_000 }, (_, key) => key + 2)
  await index.lookup(manyKeys, new Map())
  await storing
  await sleep(300)

  const found = new Map()
  await index.lookup([1], found)
  expect(found.get(1)).toEqual([entry])
  await index.close()
})
