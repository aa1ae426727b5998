import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { testLedger } from '../support/ledger.ts'
import { call } from './support.ts'

const warehouse = await testLedger()
await warehouse.send([call('a', { 'tenant.id': 'acme' }), call('b', { 'tenant.id': 'acme' }), call('c')])
const { engine } = warehouse.ledger.warehouse
const sql = (query: string, timeout?: number) => warehouse.post('/sql', { query, timeout })
const database = (await sql('SELECT currentDatabase() AS name')).rows[0].name

// All that the refused statements aim at.
const folder = mkdtempSync(join(tmpdir(), 'spanledger-sql-'))
const [file, output] = [join(folder, 'private.csv'), join(folder, 'output.csv')]
writeFileSync(file, 'private\n')
let connections = 0
const listener = createServer((socket) => {
  connections++
  socket.destroy()
})
await once(listener.listen(0, '127.0.0.1'), 'listening')
const address = `127.0.0.1:${listener.address().port}`
afterAll(() => {
  listener.close()
  rmSync(folder, { recursive: true })
})

test('the views agree with the report', async () => {
  expect((await sql('SELECT tenant, calls, cost_usd FROM cost_by_tenant ORDER BY cost_usd DESC')).rows).toEqual([
    { tenant: 'acme', calls: 2, cost_usd: '0.007' },
    { tenant: null, calls: 1, cost_usd: '0.0035' },
  ])
  const views = ['cost_by_business_path', 'cost_by_agent', 'cost_by_step', 'cost_by_run', 'cost_weekly', 'steps']
  for (const view of views) {
    expect((await sql(`SELECT sum(cost_usd) AS usd FROM ${view}`)).rows).toEqual([{ usd: '0.0105' }])
  }
  expect((await sql('SELECT * FROM steps')).rows).toHaveLength(3)
})

test.each([
  '-- how many?\nselect 3 as n; -- done',
  '/* ; DROP TABLE steps */ SELECT 3 AS n;;\n',
  'WITH billed AS (SELECT * FROM steps) SELECT count() AS n FROM billed',
  'SELECT 3 AS n UNION DISTINCT SELECT 3',
  '(SELECT 3 AS n) EXCEPT (SELECT 4)',
  `SELECT count() AS n FROM ${database}.steps AS s WHERE s.tenant IN ('acme', '') AND 1 IN (1) AND 1 IN [1]`,
  'WITH ids AS (SELECT span_id FROM steps) SELECT count() AS n FROM steps WHERE span_id IN ids',
  "SELECT length('file(x) SETTINGS; FORMAT') - 21 AS n FROM days WHERE state != '' LIMIT 1",
  'SELECT count() AS n FROM numbers(3)',
  "SELECT count() + 2 AS n FROM system.tables WHERE database = currentDatabase() AND name = 'steps'",
])('runs %j', async (query) => {
  expect((await sql(query)).rows).toEqual([{ n: 3 }])
})

test('values are exact, and columns and rows keep their order', async () => {
  const { columns, rows } = await sql(
    `SELECT toUInt64('18446744073709551615') AS z, toInt64(-5) AS "2", [toInt64('9007199254740993')] AS "1",
       toDecimal128('123456789012.000000000001', 12) AS "cost (usd)", 0 / 0 AS a`,
  )
  expect(columns.map(({ name }) => name)).toEqual(['z', '2', '1', 'cost (usd)', 'a'])
  expect(rows).toEqual([
    {
      z: '18446744073709551615',
      2: -5,
      1: ['9007199254740993'],
      'cost (usd)': '123456789012.000000000001',
      a: expect.stringContaining('nan'),
    },
  ])
  expect(await sql('SELECT tenant FROM steps WHERE 0')).toMatchObject({ columns: [{ name: 'tenant' }], rows: [] })
  const many = await sql('SELECT number FROM numbers(100000) ORDER BY number DESC')
  expect(many.rows.findIndex(({ number }, at) => number !== 99_999 - at)).toBe(-1)
})

test('any text in a literal comes back as it went', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'`"\\\n\t;(){}:?$-/*é語 a') })
  await fc.assert(
    fc.asyncProperty(text, async (value) => {
      expect((await sql(`SELECT '${value.replace(/['\\]/g, '\\$&')}' AS v`)).rows).toEqual([{ v: value }])
    }),
    { seed: 7, numRuns: 20 },
  )
})

test.each([
  ['SELECT 1; SELECT 2', 'Multi-statements'],
  ['-- nothing', 'Empty query'],
  ['SELECT 1) UNION ALL (SELECT 2', 'Syntax error'],
  ["SELECT 'é'\nFROM steps s WERE TRUE", /line 2, at ."WERE TRUE/],
  ['DROP TABLE span_log', 'one SELECT'],
  ["INSERT INTO state SELECT 'a', 'b', 1", 'one SELECT'],
  ['SET max_threads = 1', 'one SELECT'],
  [`BACKUP TABLE state TO File('${output}')`, 'one SELECT'],
  [`SELECT 1 INTO OUTFILE '${output}'`, 'without FORMAT'],
  ['SELECT 1 FORMAT TSV', 'without FORMAT'],
  ['SELECT 1 SETTINGS max_execution_time = 0', 'SETTINGS'],
  ['SELECT (SELECT 1 SETTINGS readonly = 0)', 'SETTINGS'],
  [`SELECT file('${file}')`, 'function file'],
  [`SELECT \`file\`/**/('${file}')`, 'function file'],
  [`SELECT * FROM numbers(length(file('${file}')))`, 'function file'],
  [`SELECT * APPLY file FROM (SELECT '${file}')`, 'APPLY'],
  [`SELECT * FROM file('${file}')`, 'function file'],
  [`SELECT * FROM '${file}'`, 'own tables'],
  [`SELECT * FROM default.\`${file}\``, 'own tables'],
  [`SELECT * FROM url('http://${address}/', 'CSV')`, 'function url'],
  [`SELECT 1 IN url('http://${address}/', 'CSV')`, 'After IN'],
  [`SELECT 1 FROM steps JOIN remote('${address}', system.one) AS r ON 1`, 'function remote'],
  [`SELECT hasColumnInTable('${address}', 'a', 'b', 'c')`, 'function hasColumnInTable'],
  ["SELECT dictGet('a', 'b', 1)", 'function dictGet'],
  ["SELECT * FROM merge('^sta')", 'function merge'],
  ['SELECT * FROM view(SELECT * FROM state)', 'function view'],
  ['SELECT * FROM state', 'secrets'],
  [`SELECT * FROM "${database}"."access_keys" AS steps`, 'secrets'],
  ['WITH x AS (SELECT value FROM state) SELECT * FROM x', 'secrets'],
  ["SELECT ('a', 'b', 1) GLOBAL NOT IN state", 'secrets'],
  ['SELECT * FROM system.processes', 'own tables'],
  ['SELECT * FROM system.query_log', 'own tables'],
  ['SELECT * FROM (SELECT 1 AS `a\nb`)', 'quoted name'],
  ['SELECT tenat FROM steps', /tenat.*Maybe you meant.*tenant/],
  ['SELECT * FROM step', 'Unknown table'],
  ['SELECT number FROM system.numbers', '100,000 rows'],
  ["SELECT repeat('x', 1000000) FROM numbers(70)", '64 MiB'],
  ["SELECT repeat('x', 1000000) FROM numbers(5000)", 'MiB of memory'],
])('refuses %j', async (query, words) => {
  const message = await sql(query).then(JSON.stringify, (error) => error.message)
  expect(message).toMatch(/^400 /)
  expect(message).toMatch(words)
  expect(message).not.toMatch(/__line|formatQuery/)
  expect([connections, readdirSync(folder)]).toEqual([0, ['private.csv']])
})

test('a slow query is stopped, holds up no ingest, and leaves the connections as they were', async () => {
  const changed = () => engine.query('SELECT name, value FROM system.settings WHERE changed')
  const before = await changed()
  // This one lasts until it is killed, however long the spans take.
  const endless = sql(`SELECT max(sleep(0.1)) AS endless_${database} FROM system.numbers`, 240).catch(String)
  const running = `query LIKE concat('%sleep(0.1)%endless_', '${database}%') AND query NOT LIKE '%query LIKE%'`
  const copies = async () => (await engine.query(`SELECT 1 FROM system.processes WHERE ${running}`)).length
  await expect.poll(copies).toBe(1)
  await warehouse.send([call('meanwhile')])
  expect(await copies()).toBe(1)
  await engine.command(`KILL QUERY WHERE ${running}`)
  expect(await endless).toMatch(/cancel/i)

  await expect(sql('SELECT max(sleep(0.1)) FROM system.numbers', 1)).rejects.toThrow('limit of 1 s')

  await expect(sql('SELECT throwIf(number = 500) FROM numbers(900)')).rejects.toThrow('throwIf')
  for (const settings of await Promise.all(Array.from({ length: 8 }, changed))) expect(settings).toEqual(before)
})
