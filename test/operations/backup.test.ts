import { gunzipSync } from 'node:zlib'
import { beforeAll, expect, test, vi } from 'vitest'
import { END_OF_ARCHIVE, MANIFEST, packEntry } from '../../schema/backup/archive.ts'
import { backUp } from '../../schema/backup/backup.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, MONTH, traffic } from './traffic.ts'

const SETTINGS = 'timezone: Europe/Berlin\n'
const sent = traffic(3_000)
let source: TestLedger
let file: Buffer

async function restore(target: TestLedger, body: Buffer) {
  const response = await target.request('/restore', {}, { method: 'POST', body })
  return JSON.parse((await response.text()).trim().split('\n').at(-1) as string)
}

beforeAll(async () => {
  source = await testLedger(SETTINGS)
  await source.load(sent.file)
  await source.send([call('odd', { startMs: Date.UTC(2026, 7, 3), attributes: { tenant_id: 'a\\t\'b"\\N 日本' } })])
  source = await source.reopen()
  await source.post(`/periods/${MONTH}/close`)
  file = Buffer.from(await (await source.request('/backup', {}, { method: 'POST' })).arrayBuffer())
})

test('a damaged or newer file is refused, an interrupted restore can be repeated, and all is then equal', async () => {
  const target = await testLedger()
  const flipped = Buffer.from(file)
  flipped[530] ^= 1
  for (const damaged of [flipped, file.subarray(0, file.length >> 1), Buffer.from('{}\n'), Buffer.alloc(0)]) {
    expect((await restore(target, damaged)).error).toMatch(/damaged, or is not a spanledger backup/)
  }
  const manifest = JSON.parse(gunzipSync(file.subarray(file.lastIndexOf(MANIFEST) + 512)).toString())
  const newer = { ...manifest, release: '9.1.0', migrations: [...manifest.migrations, '999_future.sql'] }
  const { bytes } = await packEntry(MANIFEST, Buffer.from(JSON.stringify(newer)))
  expect((await restore(target, Buffer.concat([bytes, END_OF_ARCHIVE]))).error).toMatch(/spanledger 9\.1\.0/)
  expect(await target.get('/status')).toMatchObject({ logged_spans: 0, ingest_refusal: null })

  const { engine } = target.ledger.warehouse
  const { insertBlock } = engine
  const broken = vi
    .spyOn(engine, 'insertBlock')
    .mockImplementation((table, ...rest) =>
      table === 'span_log' ? Promise.reject(new Error('cut off')) : insertBlock(table, ...rest),
    )
  expect((await restore(target, file)).error).toMatch(/cut off/)
  broken.mockRestore()
  await expect(target.send([call('early')])).rejects.toThrow(/restore .* has not finished/)

  expect(await restore(target, file)).toHaveProperty('restored_from')
  const expectEqual = async () => {
    for (const by of ['tenant', 'day,model', 'user'])
      expect(await target.report({ by })).toEqual(await source.report({ by }))
    const asked = { period: MONTH, format: 'json' }
    expect(await target.get('/export', asked)).toEqual({ ...(await source.get('/export', asked)), status: 'closed' })
  }
  await expectEqual()
  // The index came too: resent spans replace their rows.
  await target.load(sent.bodies[2])
  await expectEqual()
  expect((await restore(target, file)).error).toMatch(/already holds data/)
})

test('spans that are settled between any two tables of a backup come out whole', async () => {
  const [live, target] = [await testLedger(), await testLedger()]
  const bodies = [...sent.bodies]
  await live.load(bodies.shift() as Buffer)
  const pieces: Buffer[] = []
  for await (const piece of backUp(live.ledger.warehouse)) {
    pieces.push(piece)
    // Before the log is read, which is last.
    if (piece.subarray(0, 11).toString() === 'trace_index') await live.load(Buffer.concat(bodies.splice(0)))
    else if (bodies.length > 1) await live.load(bodies.shift() as Buffer)
  }
  expect(await restore(target, Buffer.concat(pieces))).toHaveProperty('restored_from')
  sent.expectIn(await target.report({ by: 'tenant' }))
})

test.each([1, 2, 3])('spans that move to another partition after %i were copied come out once', async (copied) => {
  const [live, target] = [await testLedger(), await testLedger()]
  const [september, october] = [Date.UTC(2026, 8, 30, 12), Date.UTC(2026, 9, 1, 12)]
  const places = [september, october].flatMap((startMs) => [
    (id: string, endMs: number) => ({ traceId: id, spanId: id, startMs, endMs }),
    (id: string, endMs: number) => call(id, { traceId: id, startMs, endMs }),
  ])
  const moves = places.flatMap((from, a) => places.map((to, b) => ({ id: `${a} to ${b}`, from, to })))
  const roots = moves.map(({ id }) => call(`${id} root`, { traceId: id, startMs: september }))
  await live.send([...roots, ...moves.map(({ id, from }) => from(id, october + 1))])
  const stepsOf = ({ ledger }: TestLedger) =>
    ledger.warehouse.engine.query('SELECT trace_id, span_id, start_time, cost_usd FROM steps ORDER BY ALL')
  const before = await stepsOf(live)

  const { engine } = live.ledger.warehouse
  const streamBytes = engine.streamBytes.bind(engine)
  let partitions = 0
  vi.spyOn(engine, 'streamBytes').mockImplementation(async function* (query, format) {
    const isNow = query.includes('FROM step_rows') && partitions++ === copied
    if (isNow) await live.send(moves.map(({ id, to }) => to(id, october + 2)))
    yield* streamBytes(query, format)
  })
  const pieces: Buffer[] = []
  for await (const piece of backUp(live.ledger.warehouse)) pieces.push(piece)
  expect(partitions).toBe(4)
  expect(await stepsOf(live)).not.toEqual(before)

  expect(await restore(target, Buffer.concat(pieces))).toHaveProperty('restored_from')
  expect(await stepsOf(target)).toEqual(await stepsOf(live))
})

test("a user's own tables and columns neither spoil a backup nor stand in the way of a restore", async () => {
  const [live, target] = [await testLedger(), await testLedger()]
  await live.load(sent.file)
  for (const { ledger } of [live, target]) {
    await ledger.warehouse.engine.command(
      'CREATE TABLE IF NOT EXISTS notes (note String) ENGINE = MergeTree ORDER BY note',
    )
    await ledger.warehouse.engine.insertTsv('notes', ['note'], Buffer.from('mine\n'))
  }
  await live.ledger.warehouse.engine.command("ALTER TABLE price_cards ADD COLUMN remark String DEFAULT 'mine'")
  const backup = Buffer.from(await (await live.request('/backup', {}, { method: 'POST' })).arrayBuffer())

  expect(await restore(target, backup)).toHaveProperty('restored_from')
  sent.expectIn(await target.report({ by: 'tenant' }))
  expect(await target.ledger.warehouse.engine.query('SELECT note FROM notes')).toEqual([{ note: 'mine' }])
})
