import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { encodeProtobuf } from '../../demo/otlp.ts'
import type { Worker } from '../../ingest/worker/worker.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { tangledTraces } from '../support/tangled-traces.ts'

const SETTINGS = 'tools: [{ name: span-1, per_call: 0.01 }]'
const RUNS = Number(process.env.PROPERTY_RUNS ?? 3)

function stepsOf({ ledger }: TestLedger) {
  return ledger.warehouse.engine.query('SELECT * EXCEPT (run_key) FROM steps ORDER BY trace_id, span_id')
}

test('any order, batching and resending of the same spans, with a restart, gives the same steps, and so does a rebuild', async () => {
  const deliveries = tangledTraces.chain((spans) =>
    fc.record({
      spans: fc.constant(spans),
      // For each span, the requests that carry it.
      requests: fc.array(fc.array(fc.nat(5), { minLength: 1, maxLength: 2 }), {
        minLength: spans.length,
        maxLength: spans.length,
      }),
      restartAfter: fc.nat(4),
    }),
  )
  await fc.assert(
    fc.asyncProperty(deliveries, async ({ spans, requests, restartAfter }) => {
      const atOnce = await testLedger(SETTINGS)
      await atOnce.send(spans)
      const [steps, report] = [await stepsOf(atOnce), await atOnce.report({ by: 'tenant,day' })]
      await atOnce.close()
      expect(report.total.calls).toBeGreaterThan(0)

      let piecemeal = await testLedger(SETTINGS)
      for (let request = 0; request <= 5; request++) {
        await piecemeal.send(spans.filter((_, index) => requests[index].includes(request)).reverse())
        if (request === restartAfter) piecemeal = await piecemeal.reopen()
      }
      expect(await stepsOf(piecemeal)).toEqual(steps)
      expect((await piecemeal.report({ by: 'tenant,day' })).rows).toEqual(report.rows)

      await piecemeal.post('/rebuild')
      await piecemeal.get('/status', { wait: 'true' })
      expect(await stepsOf(piecemeal)).toEqual(steps)
      await piecemeal.close()
    }),
    { seed: 20270102, numRuns: RUNS, endOnFailure: true },
  )
}, 600_000)

test('rounds that begin while the last is being written give the same steps, even when such a write fails', async () => {
  const REQUESTS = 8
  await fc.assert(
    fc.asyncProperty(tangledTraces, fc.nat(5), async (spans, failingWrite) => {
      const atOnce = await testLedger(SETTINGS)
      await atOnce.send(spans)
      const steps = await stepsOf(atOnce)
      await atOnce.close()

      const ledger = await testLedger(SETTINGS)
      const { pipeline, warehouse } = ledger.ledger
      const worker = pipeline.worker as Worker
      const closed = vi.spyOn(pipeline.gate, 'whyNoSettling').mockReturnValue('Not yet.')
      for (let request = 0; request < REQUESTS; request++) {
        await ledger.load(encodeProtobuf(spans.filter((_, index) => index % REQUESTS === request)), false)
      }
      const { insertBlock } = warehouse.engine
      let [writes, underWay, overlaps] = [0, 0, 0]
      vi.spyOn(warehouse.engine, 'insertBlock').mockImplementation(async (table, block) => {
        if (block.rows === 0) return
        underWay++
        await sleep(40).finally(() => underWay--)
        if (table === 'step_rows' && writes++ === failingWrite) throw new Error('A passing fault')
        await insertBlock(table, block)
      })
      vi.spyOn(worker.suspects, 'narrow').mockImplementation((tickets) => {
        if (underWay > 0) overlaps++
        return tickets.slice(0, 2)
      })
      closed.mockRestore()
      await pipeline.settled()
      expect(await stepsOf(ledger)).toEqual(steps)
      expect(writes).toBeGreaterThan(failingWrite)
      await ledger.close()
      return overlaps > 0
    }),
    { seed: 20270103, numRuns: Math.ceil(RUNS / 2), endOnFailure: true },
  )
}, 600_000)
