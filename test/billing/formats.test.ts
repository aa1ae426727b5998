import { execFile } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import ExcelJS from 'exceljs'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { listen } from '../../api/server.ts'
import { closeMonth } from '../../billing/close/close.ts'
import { csv } from '../../billing/formats/csv.ts'
import { BIN } from '../operations/processes.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'
import { brokenRules } from './focus-rules.ts'
import { call, download, FORMATS, records, sha256, statement, sum } from './support.ts'

const settings = (input: number) => `
timezone: Asia/Shanghai
prices:
  - model: house-1
    rates: { input: ${input}, output: 4, cache_read: 0.1, cache_write: 1.25, reasoning: 6, request: 2 }
  - model: house-fine
    rates: { input: 0.123456789, output: 1 }
tools: [{ name: geocode, per_call: 0.25 }]
billing:
  issuer: Northwind AI
  currency: CNY
  exchange_rates: { CNY: { 2026-09: 7.1234, 2026-10: 7.2 } }
  unattributed: spread
  markups: [{ percent: 12.5 }, { percent: 20, tenant: acme, from: 2026-10-15 }]
  cost_centres: [{ name: 客服, account: "6100", business_path: support }]
`
const HOSTILE = '<img src=x>"\u0007_x0041_'

let ledger: TestLedger
beforeAll(async () => {
  ledger = await testLedger(settings(1))
  const closeOn = (month: string, day: string) => {
    const { warehouse, pipeline } = ledger.ledger
    const context = {
      db: warehouse.db,
      settings: pipeline.rulebook.current.settings,
      tenant: null,
      now: Date.parse(day),
    }
    return closeMonth(context, warehouse, month, { by: 'Mei', reason: '', force: true })
  }
  await ledger.send([
    call({ id: 's1', at: '2026-09-10', tenant: 'acme', tokens: 3_000_001, output: 70_001 }),
    call({ id: 's2', at: '2026-09-11', tokens: 400_000 }),
  ])
  await closeOn('2026-09', '2026-10-08')
  await ledger.configure(settings(0.9))
  const reasoning = { 'gen_ai.usage.reasoning.output_tokens': 30_000 }
  const tool = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'geocode', tenant_id: 'acme' }
  await ledger.send([
    call({ id: 's3', at: '2026-09-12', tenant: '华东物流', tokens: 250_000 }),
    call({ id: 'o1', at: '2026-10-02', tenant: 'acme', tokens: 1_234_567, output: 98_765, attributes: reasoning }),
    call({ id: 'o2', at: '2026-10-20', tenant: 'acme', tokens: 55_555, cacheRead: 7_654_321, cacheWrite: 333_333 }),
    call({ id: 'o3', at: '2026-10-03', tenant: '华东物流', tokens: 7_777_777, model: 'house-fine', path: '@refund' }),
    call({ id: 'o4', at: '2026-10-04', tenant: HOSTILE, tokens: 900, model: 'mystery' }),
    call({
      id: 'o5',
      at: '2026-10-05',
      tenant: 'acme',
      tokens: 900,
      model: 'other',
      attributes: { 'gen_ai.usage.cost': 0.4321 },
    }),
    call({ id: 'o6', at: '2026-10-06', tokens: 500_000 }),
    { traceId: 't', spanId: 't', startMs: Date.parse('2026-10-07'), attributes: tool },
  ])
  await closeOn('2026-10', '2026-11-08')
})

const october = (query = {}) => download(ledger, { period: '2026-10', ...query })

// The fixtures are promised for ever. A change that alters their bytes needs a new FORMAT_VERSION, not new fixtures.
describe('a closed month has the pinned bytes', () => {
  const fixture = (name: string) => readFileSync(new URL(`../fixtures/statements/${name}`, import.meta.url))
  let upgraded: TestLedger
  beforeAll(async () => {
    upgraded = await testLedger()
    for (const table of ['statement_usage', 'statement_bases', 'period_events']) {
      const rows = fixture(`${table}.tsv`)
      const header = rows.toString('utf8', 0, rows.indexOf('\n'))
      await upgraded.ledger.warehouse.engine.insertTsv(table, header.split('\t'), rows.subarray(header.length + 1))
    }
  })

  test.each(FORMATS)('in %s, from the rows that version 1 stored', async (format) => {
    for (const [name, query] of Object.entries({ whole: {}, acme: { tenant: 'acme' } })) {
      const file = await download(upgraded, { period: '2026-10', format, ...query })
      if (format === 'xlsx') expect(`${sha256(file)}\n`).toBe(fixture(`${name}.xlsx.sha256`).toString())
      else expect(file.toString()).toBe(fixture(`${name}.${format}`).toString())
    }
  })

  test('when it is closed today', async () => {
    expect((await october()).toString()).toBe(fixture('whole.csv').toString())
  })
})

test('FOCUS keeps the rules of 1.2, and adds up to the statement', async () => {
  const whole = await statement(ledger, '2026-10')
  const rows = records(await october({ format: 'focus' }))
  const own = records(await october({ format: 'focus', tenant: 'acme' }))
  expect([...rows, ...own].flatMap(brokenRules)).toEqual([])
  for (const { tenant, total } of whole.tenants) {
    const billed = rows.filter((row) => row.BillingAccountId === tenant).map((row) => row.BilledCost)
    expect(sum(billed)).toBe(sum([total]))
  }
  expect(own.map((row) => row.BilledCost)).toEqual(
    rows.filter((row) => row.BillingAccountId === 'acme').map((row) => row.BilledCost),
  )
  expect(Number(sum(rows.map((row) => row.x_CostUsd)))).toBeCloseTo(Number(whole.cost_usd), 10)
  const usage = own.filter((row) => row.ChargeCategory === 'Usage')
  const priced = usage.map((row) => [row.SkuId, row.ConsumedQuantity, row.PricingCurrencyListUnitPrice].join(' '))
  expect(priced).toEqual(
    expect.arrayContaining([
      'inhouse/house-1/output 68765.0 4.5',
      'inhouse/house-1/reasoning 30000.0 6.75',
      'inhouse/house-1/cache_read 7654321.0 0.12',
      'inhouse/house-1/request 1.0 2.25',
      'inhouse/other/other 1.0 0.4861125',
      'tool/geocode/tool_call 1.0 281.25',
      'inhouse/house-1/input -3000001.0 1.125',
      'inhouse/house-1/input 3000001.0 1.0125',
    ]),
  )
})

test('the workbook has real numbers, text as text, and frozen headers', async () => {
  const { total, lines } = await statement(ledger, '2026-10')
  const book = await new ExcelJS.Workbook().xlsx.load(await october({ format: 'xlsx' }))
  expect(book.worksheets.map(({ name, views }) => [name, views[0].state])).toEqual(
    ['Summary', 'Detail', 'Prices', 'Rules'].map((name) => [name, 'frozen']),
  )
  const [summary, detail] = book.worksheets.map((sheet) =>
    sheet
      .getSheetValues()
      .filter(Boolean)
      .map((row) => row.slice(1)),
  )
  expect(summary.find(([name]) => name === 'Total')[1]).toBe(Number(total))
  const column = (heading: string) => detail.slice(1).map((row) => row[detail[0].indexOf(heading)])
  expect(column('Amount')).toEqual(lines.map(({ amount }) => Number(amount)))
  expect(column('Business path')).toContain('@refund')
})

test('the printable statement has a page for each tenant, and no markup from users', async () => {
  const page = (await october({ format: 'html' })).toString()
  expect(page.match(/<section>/g)).toHaveLength(3)
  expect(page).toContain('&lt;img src=x&gt;')
  expect(page).not.toMatch(/<img|markup|Mei/i)
})

test('the CLI writes a file whole or not at all', async () => {
  const server = await listen(ledger.ledger, '127.0.0.1', 0)
  const folder = mkdtempSync(join(tmpdir(), 'spanledger-export-'))
  onTestFinished(() => server.close().finally(() => rmSync(folder, { recursive: true })))
  const run = (file: string) => {
    const args = ['export', '--url', server.url, '--period', '2026-10', '--out', join(folder, file)]
    return promisify(execFile)(process.execPath, [BIN, ...args])
  }
  expect((await run('october.xlsx')).stderr).toMatch(/2026-10 \(closed\): [\d.]+ CNY.*1 unpriced call/)
  expect(sha256(readFileSync(join(folder, 'october.xlsx')))).toBe(sha256(await october({ format: 'xlsx' })))

  writeFileSync(join(folder, 'october.csv'), 'earlier')
  const broken = vi.spyOn(csv, 'write').mockImplementation(function* () {
    for (let count = 0; count < 50; count++) yield 'a line\n'
    throw new Error('out of memory')
  })
  onTestFinished(() => broken.mockRestore())
  await expect(run('october.csv')).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('was not written'),
  })
  expect(readFileSync(join(folder, 'october.csv'), 'utf8')).toBe('earlier')
  expect(readdirSync(folder).sort()).toEqual(['october.csv', 'october.xlsx'])
})
