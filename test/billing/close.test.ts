import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, close, download, FORMATS, prices, records, sha256, statement, sum } from './support.ts'

async function withSeptember(settings = '') {
  const ledger = await testLedger(prices() + settings)
  onTestFinished(() => ledger.close())
  await ledger.send([
    call({ id: 'a', at: '2026-09-10', tenant: 'acme', tokens: 3e6 }),
    call({ id: 'b', at: '2026-09-30T20:00Z', tenant: 'bolt', tokens: 1e6 }),
    call({ id: 'n', at: '2026-09-11', tokens: 2e6, parentId: 'late' }),
  ])
  return ledger
}

const lateParent = {
  traceId: 'n',
  spanId: 'late',
  startMs: Date.parse('2026-09-11'),
  attributes: { tenant_id: 'bolt' },
}

async function hashes(ledger: TestLedger) {
  const queries = FORMATS.flatMap((format) => [{ format }, { format, tenant: 'acme' }])
  return Promise.all(queries.map(async (query) => sha256(await download(ledger, { period: '2026-09', ...query }))))
}

async function linesOf(ledger: TestLedger, month: string) {
  const { lines } = await statement(ledger, month, { by: 'tenant' })
  return lines.map(({ tenant, kind, month, amount }) => `${tenant} ${kind} ${month} ${amount}`)
}

async function storedStatements({ ledger }: TestLedger) {
  return (await ledger.warehouse.engine.query('SELECT DISTINCT statement FROM statement_usage')).length
}

test('a closed month keeps its bytes, and what changes goes to the next open month on its old terms', async () => {
  const terms = (percent: number, rate: number) =>
    `billing: { currency: EUR, exchange_rates: { EUR: { 2026-09: ${rate}, 2026-10: 0.7, 2026-11: 0.7 } }, markups: [{ percent: ${percent} }] }\n`
  let ledger = await withSeptember(terms(100, 0.5))
  const draft = await download(ledger, { period: '2026-09' })
  const record = await close(ledger, '2026-09', { by: 'Mei' })
  expect(record).toMatchObject({ by: 'Mei', total: '6.00', currency: 'EUR', sha256: sha256(draft) })
  const closed = await hashes(ledger)
  expect(closed[0]).toBe(record.sha256)
  expect(await linesOf(ledger, '2026-10')).toEqual([])

  await ledger.send([call({ id: 'c', at: '2026-09-12', tenant: 'acme', tokens: 5e5 }), lateParent])
  expect(await linesOf(ledger, '2026-10')).toEqual([
    'acme adjustment 2026-09 0.50',
    'bolt adjustment 2026-09 2.00',
    'null adjustment 2026-09 -2.00',
  ])
  expect(records(await download(ledger, { period: '2026-10' })).at(-1)).toMatchObject({ amount: '-2.00', calls: '-1' })
  expect(await linesOf(ledger, '2026-11')).toEqual([])

  await ledger.configure(`${prices(2)}${terms(5, 0.9)}timezone: Asia/Shanghai`)
  await close(ledger, '2026-10')
  await ledger.post('/rebuild')
  await ledger.ledger.pipeline.settled()
  ledger = await ledger.reopen()
  expect(await statement(ledger, '2026-10')).toMatchObject({
    status: 'closed',
    total: '7.00',
    from: '2026-10-01T00:00:00Z',
  })
  expect(await linesOf(ledger, '2026-11')).toEqual([])
  expect(await hashes(ledger)).toEqual(closed)

  await ledger.configure(`${prices(2)}${terms(5, 0.9)}timezone: Asia/Shanghai\nretention_days: 1`)
  ledger = await ledger.reopen()
  onTestFinished(() => ledger.close())
  await expect(ledger.report({ by: 'session' })).rejects.toThrow('expired')
  expect(await hashes(ledger)).toEqual(closed)
  const november = await statement(ledger, '2026-11')
  expect(november.lines).toEqual([])
  expect(JSON.stringify(november.notes)).toContain('expired under another time zone')
})

test('spread cost follows the tenants when cost moves after a close', async () => {
  const ledger = await withSeptember('billing: { unattributed: spread }')
  await close(ledger, '2026-09')
  expect(await linesOf(ledger, '2026-09')).toContain('acme shared 2026-09 1.50')
  await ledger.send([lateParent])
  const october = ['acme adjustment 2026-09 -1.50', 'bolt adjustment 2026-09 2.00', 'bolt adjustment 2026-09 -0.50']
  expect(await linesOf(ledger, '2026-10')).toEqual(october)
  await close(ledger, '2026-10')
  await ledger.send([call({ id: 'm', at: '2026-09-12', tokens: 1e6 })])
  expect(await linesOf(ledger, '2026-10')).toEqual(october)
  expect(await linesOf(ledger, '2026-11')).toEqual(['acme adjustment 2026-09 0.50', 'bolt adjustment 2026-09 0.50'])
})

test('close refuses what cannot be frozen, and reopen takes back only the latest', async () => {
  const ledger = await withSeptember()
  await ledger.send([call({ id: 'u', at: '2026-09-12', tenant: 'acme', tokens: 1e6, model: 'mystery' })])
  await expect(close(ledger, '2026-09')).rejects.toThrow(/409.*1 unpriced call.*--force/)
  // A minute ahead, so that the month cannot end before the request.
  await expect(close(ledger, new Date(Date.now() + 60_000).toISOString().slice(0, 7))).rejects.toThrow('is not over')
  await expect(close(ledger, '2026-13')).rejects.toThrow('written like 2026-09')
  expect(await storedStatements(ledger)).toBe(0)

  await close(ledger, '2026-09', { force: true, by: "O'Brien\\ 梅", reason: 'a\nb' })
  await expect(close(ledger, '2026-09')).rejects.toThrow('already closed')
  await expect(statement(ledger, '2026-09', { by: 'user' })).rejects.toThrow('has no user')
  await expect(statement(ledger, '2026-09', { tz: 'Asia/Tokyo' })).rejects.toThrow('was closed in USD')
  await ledger.configure(`${prices()}  - { model: mystery, rates: { input: 7, output: 7 } }`)
  expect(await statement(ledger, '2026-10')).toMatchObject({ total: '7.00', unpriced_calls: 0 })
  await close(ledger, '2026-10')

  await expect(ledger.post('/periods/2026-09/reopen')).rejects.toThrow('First reopen 2026-10')
  await expect(ledger.post('/periods/2026-08/reopen')).rejects.toThrow('is not closed')
  await ledger.post('/periods/2026-10/reopen')
  await ledger.post('/periods/2026-09/reopen', { reason: 'new price' })
  expect(await statement(ledger, '2026-09')).toMatchObject({ status: 'open', total: '13.00' })
  expect((await ledger.get('/periods')).history).toMatchObject([
    { action: 'reopen', month: '2026-09', by: 'local', reason: 'new price' },
    { action: 'reopen', month: '2026-10' },
    { action: 'close', month: '2026-10', total: '7.00' },
    { action: 'close', month: '2026-09', by: "O'Brien\\ 梅", reason: 'a\nb' },
  ])

  await ledger.ledger.pipeline.worker?.stop(false)
  await ledger.load(encodeProtobuf([call({ id: 'p', at: '2026-09-13', tokens: 1 })]), false)
  await expect(close(ledger, '2026-09', { force: true })).rejects.toThrow(/409.*pending/)
})

test('of closes at once one wins, and one that breaks off leaves the month open', async () => {
  const ledger = await withSeptember()
  const { engine } = ledger.ledger.warehouse
  const command = engine.command
  const broken = vi.spyOn(engine, 'command').mockImplementation(async (text, parameters) => {
    if (text.includes('INSERT INTO period_events')) throw new Error('power cut')
    return command(text, parameters)
  })
  await expect(close(ledger, '2026-09')).rejects.toThrow('power cut')
  broken.mockRestore()
  expect([(await statement(ledger, '2026-09')).status, await storedStatements(ledger)]).toEqual(['open', 1])

  const outcomes = await Promise.allSettled([1, 2, 3].map(() => close(ledger, '2026-09')))
  const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? outcome.reason.message : []))
  expect(refusals).toEqual([expect.stringMatching(/^409/), expect.stringMatching(/^409/)])
  expect((await ledger.get('/periods')).history).toHaveLength(1)
  expect([(await statement(ledger, '2026-09')).total, await storedStatements(ledger)]).toEqual(['6.00', 1])
})

test('over any sequence of ingest, repricing and closing, the statements together equal the metered cost', async () => {
  const months = ['2026-07', '2026-08', '2026-09', '2026-10', '2026-11']
  const month = fc.constantFrom('2026-08', '2026-09', '2026-10')
  const spend = fc.record({
    at: fc.constantFrom('08-15T12', '08-31T20', '09-01T03', '09-30T20', '10-01T03', '10-31T20'),
    tenant: fc.constantFrom('acme', 'bolt', undefined),
    tokens: fc.integer({ min: 1, max: 99_999 }),
  })
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ send: fc.array(spend, { minLength: 1, maxLength: 4 }) }) },
    { weight: 3, arbitrary: fc.record({ close: month }) },
    { weight: 1, arbitrary: fc.record({ reopen: fc.constant(true) }) },
    { weight: 1, arbitrary: fc.record({ roll: fc.constant(true) }) },
    {
      weight: 2,
      arbitrary: fc.record({
        price: fc.constantFrom(0.37, 1, 2.5),
        zone: fc.constantFrom('UTC', 'Asia/Shanghai', 'America/Los_Angeles'),
        rule: fc.constantFrom('separate', 'spread'),
      }),
    },
  )
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
    let ledger = await testLedger(prices())
    const closed = new Map<string, string>()
    const exported = async (period: string) => (await download(ledger, { period })).toString()
    for (const [index, step] of steps.entries()) {
      if ('send' in step) {
        await ledger.send(step.send.map((each, n) => call({ ...each, id: `${index}.${n}`, at: `2026-${each.at}:00Z` })))
      } else if ('price' in step) {
        await ledger.configure(`${prices(step.price)}timezone: ${step.zone}\nbilling: { unattributed: ${step.rule} }`)
      } else if ('roll' in step) {
        ledger = await ledger.reopen()
      } else if ('reopen' in step) {
        const latest = [...closed.keys()].at(-1)
        if (latest && closed.delete(latest)) await ledger.post(`/periods/${latest}/reopen`)
      } else if (!closed.has(step.close)) {
        await close(ledger, step.close)
        closed.set(step.close, await exported(step.close))
      }
    }
    const files = await Promise.all(months.map(exported))
    const lines = files.flatMap((file) => records(Buffer.from(file)))
    const { total } = await ledger.report()
    await ledger.close()
    for (const name of ['cost_usd', 'calls', 'input_tokens']) {
      expect(sum(lines.map((line) => line[name]))).toBe(String(total[name]))
    }
    for (const [month, file] of closed) expect(files[months.indexOf(month)]).toBe(file)
  })
  await fc.assert(property, { seed: 6, numRuns: Number(process.env.PROPERTY_RUNS ?? 3), endOnFailure: true })
})
