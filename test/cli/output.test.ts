import { execFile } from 'node:child_process'
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { serve } from '@hono/node-server'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createApp } from '../../api/app.ts'
import { parseSettings } from '../../config/parse.ts'
import { call } from '../api/support.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

let ledger: TestLedger
let server: ReturnType<typeof serve>

/** What the built command prints, on both streams. */
function spanledger(line: string) {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const args = ['dist/cli/bin.cjs', ...line.split(' '), '--url', url]
  const env = { ...process.env, NO_COLOR: '1' }
  return new Promise<string>((resolve) =>
    execFile(process.execPath, args, { env }, (_, out, err) => resolve(out + err)),
  )
}

beforeAll(async () => {
  ledger = await testLedger('billing: { unattributed: spread }')
  const usage = { 'gen_ai.usage.input_tokens': 4e6, 'gen_ai.usage.cache_read.input_tokens': 1e6 }
  await ledger.send([call('a', { tenant_id: 'acme', ...usage }), call('b', { 'gen_ai.request.model': 'gpt-4.1' })])
  server = serve({ fetch: createApp(ledger.ledger).fetch, hostname: '127.0.0.1', port: 0 })
  await once(server, 'listening')
})
afterAll(() => server.close())

test.each([
  ['report --period 2026-09 --by tenant', /Cache hits[\s\S]*acme .* 25% /],
  ['runs --period 2026-09 --where tenant=acm', /matches tenant=acm\. .* report --by tenant/],
  ['export --period 2026-09 --by tenant --format table', /acme +shared 2026-09[\s\S]*Total +\$8\.75[\s\S]*Shared cost/],
  ['runs --period 2026-09 --min-errors 1', /No run here reaches/],
  ['settings billing', /local +billing\.unattributed +added "spread"/],
  ['keys crate', /Did you mean create/],
  ['export --format xls', /Did you mean "xlsx"/],
])('spanledger %s', async (line, expected) => {
  expect(await spanledger(line)).toMatch(expected)
})

test("reconcile's table lists the gaps, and counts the lines that match", async () => {
  const body = 'date,model,amount\n2026-09-15,gpt-4o,8.75\n2026-09-15,gpt-4.1,3.00\n'
  await ledger.request('/reconciliations', { name: 'bill.csv' }, { method: 'POST', body })
  const text = await spanledger('reconcile')
  expect(text).toMatch(/gpt-4\.1 +\$3\.00[\s\S]*Total +\$11\.75[\s\S]*1 line with no gap/)
  expect(text).not.toContain('gpt-4o')
})

test('a mistyped choice in the settings suggests the right one', () => {
  expect(() => parseSettings('billing: { unattributed: spred }', 'test.yaml')).toThrow('Did you mean "spread"?')
})
