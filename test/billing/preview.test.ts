import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { csvField } from '../../billing/formats/csv.ts'
import { toCsv } from '../../text/csv.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { call, close, download, prices, sha256, statement } from './support.ts'

// JavaScript sorts the last two the other way round from ClickHouse.
const TENANTS = [undefined, ...'abcdefghij', 'ｚ', '😀']

function usage(month: string) {
  return TENANTS.flatMap((tenant, index) =>
    ['support', 'refund', 'search'].map((path, day) =>
      call({ id: `${month}${index}${path}`, at: `${month}-1${day}`, tenant, path, tokens: 3_337 * (index + day + 1) }),
    ),
  )
}

describe('a preview is the beginning of the export', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(`${prices()}
billing: { unattributed: spread, markups: [{ percent: 7, tenant: c, from: 2026-10-11 }] }`)
    await ledger.send([...usage('2026-09'), ...usage('2026-10')])
    await close(ledger, '2026-09')
    await ledger.send([call({ id: 'late', at: '2026-09-20', tenant: 'i', tokens: 50_000 })])
    ledger = await ledger.reopen()
  })

  test.each([
    ['a closed month', { period: '2026-09' }, 3, { line_count: null, adjustments: '0.00' }],
    ['one with adjustments', { period: '2026-10' }, 10, { line_count: null, adjustments: null }],
    ['a filter', { period: '2026-10', where: 'tenant!=a' }, 2, { line_count: null }],
    ['all of it', { period: '2026-10' }, 1_000, { line_count: expect.any(Number), adjustments: expect.any(String) }],
  ])('%s', async (_, query, limit, expected) => {
    const { tenants, line_count, lines, ...head } = await statement(ledger, query.period, query)
    const preview = await ledger.get('/export/preview', { ...query, limit })
    expect(preview).toMatchObject({ ...head, ...expected, lines: lines.slice(0, limit) })
  })

  test('and a dated rule gives the same amounts whether or not lines are by day', async () => {
    const [byDay, whole] = await Promise.all(['tenant,day', 'tenant'].map((by) => statement(ledger, '2026-10', { by })))
    expect([whole.tenants, whole.markup_usd]).toEqual([byDay.tenants, byDay.markup_usd])
    expect(whole.markup_usd).not.toBe('0')
  })

  test('and some tenants have the lines that they have among all', async () => {
    const whole = await statement(ledger, '2026-10')
    const some = await statement(ledger, '2026-10', { where: ['tenant=i', 'tenant=😀'] })
    expect(some.lines).toEqual(whole.lines.filter(({ tenant }) => ['i', '😀'].includes(tenant)))
  })
})

test('a month whose days lack the full rollup is closed day by day, to the same statement', async () => {
  let ledger = await testLedger(prices())
  await ledger.send(usage('2026-09'))
  ledger = await ledger.reopen()
  await ledger.ledger.warehouse.engine.command("INSERT INTO day_pointers SELECT * REPLACE ('[]' AS grains) FROM days")
  const open = await download(ledger, { period: '2026-09' })
  expect(await close(ledger, '2026-09')).toMatchObject({ sha256: sha256(open) })
})

test("a statement's CSV cells are written as every other CSV's", () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1-=@.,;"\' \t\r\n客＝') })
  fc.assert(
    fc.property(fc.oneof(text, fc.integer(), fc.constant(null)), (cell) => {
      expect(`a,b\n${csvField(cell)},1\n`).toBe(toCsv([{ a: cell, b: 1 }], ['a', 'b']))
    }),
    { seed: 1, numRuns: 500 },
  )
})
