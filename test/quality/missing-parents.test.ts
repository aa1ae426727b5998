import { expect, test } from 'vitest'
import type { SpanSpec } from '../../demo/otlp.ts'
import { CALL } from '../api/support.ts'
import { testLedger } from '../support/ledger.ts'

const LABELS = { tenant_id: 'acme', business_type: 'refund', 'gen_ai.agent.name': 'triage' }
const resource = { 'service.name': 'desk' }
const beneathRoot = (traceId: string, attributes = {}): SpanSpec[] => [
  { traceId, spanId: 'agent', parentId: 'root', resource, attributes },
  { traceId, spanId: 'call', parentId: 'agent', resource, attributes: CALL },
]

test('calls beneath a missing span are found, until it arrives', async () => {
  const ledger = await testLedger()
  const parents = async () => {
    const { missing_parent, findings } = await ledger.get('/quality')
    return { ...missing_parent, findings: findings.filter(({ kind }) => kind === 'missing_parent') }
  }
  await ledger.send([...beneathRoot('lost'), ...beneathRoot('remote', LABELS), { spanId: 'alone', attributes: CALL }])
  const { findings, ...amount } = await parents()
  expect(amount).toEqual({ calls: 2, cost_usd: '0.007' })
  expect(findings).toMatchObject([{ severity: 'warning', services: [{ service: 'desk', calls: 2 }] }])
  const [, query] = /"(.*)"/.exec(findings[0].fixes.at(-1).text) ?? []
  expect((await ledger.post('/sql', { query })).rows).toHaveLength(2)

  await ledger.send([{ traceId: 'lost', spanId: 'root', attributes: LABELS }])
  expect(await parents()).toMatchObject({ calls: 1, findings: [{ severity: 'info' }] })
})
