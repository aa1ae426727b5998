import { expect, test } from 'vitest'
import { JSON_TYPE } from '../api/support.ts'
import { testLedger } from '../support/ledger.ts'

const FIRST = 'billing: { markups: [{ percent: 15 }] }'
const SECOND = `# Comments are no change.
billing: { unattributed: spread, markups: [{ percent: 15 }, { percent: 8, tenant: acme }] }
alerts: { webhooks: [{ name: ops, url: "https://ops:hunter2@hooks.example.com/T0/secret" }] }`

test('each change of the settings is recorded with who made it, and without secrets', async () => {
  const ledger = await testLedger(FIRST)
  const put = (text: string, by: string) => {
    const body = JSON.stringify({ text, name: 'ledger.yaml', by })
    return ledger.request('/settings', {}, { method: 'PUT', body, headers: JSON_TYPE })
  }
  await put(SECOND, 'dana')
  await put(`${SECOND}\n`, 'eli')
  expect((await put('billing: { unattributed: nobody }', 'eli')).status).toBe(400)

  const { settings, changes } = await ledger.get('/settings', { section: 'billing' })
  expect(settings).toContainEqual({ setting: 'billing.unattributed', value: '"spread"' })
  expect(changes).toMatchObject([
    { by: 'dana', file: 'ledger.yaml', setting: 'billing.unattributed', before: null, after: '"spread"' },
    { by: 'dana', setting: 'billing.markups', before: null, after: '[{"percent":8,"tenant":"acme"}]' },
    { by: 'local', setting: 'billing.markups', before: null, after: '[{"percent":15}]' },
  ])
  const all = JSON.stringify(await ledger.get('/settings'))
  expect(all).toContain('alerts.webhooks')
  expect(all).not.toMatch(/hunter2|secret/)
  await expect(ledger.get('/settings', { section: 'biling' })).rejects.toThrow(/Did you mean \\"billing/)
})
