import { beforeAll, expect, test } from 'vitest'
import { parse } from 'yaml'
import { type Attributes, DEFAULT_START_MS, type SpanSpec } from '../../demo/otlp.ts'
import { quoted } from '../../queries/quality/fixes.ts'
import { DAY_MS } from '../../schema/calendar.ts'
import { setClock } from '../support/clock.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

setClock()

const HOSTILE = 'x": y\n# $(rm) \u001b[2J\u0085\u2028 模型'
const LABELS = { tenant_id: 'acme', business_type: 'refund', 'gen_ai.agent.name': 'triage' }
let traces = 0

function call(service: string, model: string, attributes: Attributes = {}, rest: Partial<SpanSpec> = {}): SpanSpec {
  return {
    spanId: 'call',
    traceId: `trace ${traces++}`,
    startMs: DEFAULT_START_MS + traces * 120_000,
    resource: { 'service.name': service },
    attributes: {
      ...LABELS,
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': model,
      'gen_ai.usage.input_tokens': 2000,
      'gen_ai.usage.output_tokens': 200,
      ...attributes,
    },
    ...rest,
  }
}

const NO_USAGE = { 'gen_ai.usage.input_tokens': undefined, 'gen_ai.usage.output_tokens': undefined }
const twice = { traceId: 'twice', startMs: DEFAULT_START_MS - 600_000 }
const SPANS = [
  call('chat', 'house-8b', { 'gen_ai.usage.input_tokens': 90_000 }),
  call('chat', 'house-8b'),
  call('batch', 'house-8b', {}, { startMs: DEFAULT_START_MS + DAY_MS }),
  call('chat', HOSTILE),
  call('azure', 'prod-gpt-4o-eu', { 'gen_ai.provider.name': 'azure.ai.openai' }),
  call('chat', 'claude-haiku-4-5', { 'gen_ai.response.service_tier': 'priority' }),
  call('search', 'gpt-3.5-turbo', { 'gen_ai.usage.web_search_requests': 2 }),
  call('stream', 'gpt-4o', NO_USAGE),
  call('crm', 'gpt-4o', { tenant_id: undefined, orgId: 'globex' }),
  call('otel', 'gpt-4o', {}, { scope: '@opentelemetry/instrumentation-openai' }),
  call('proxy', 'gpt-4o', { 'gen_ai.usage.cost': 0.072 }),
  call('proxy', 'gpt-4o', { 'gen_ai.usage.cost': 0.007001 }),
  call('proxy', 'house-70b', { 'gen_ai.usage.cost': 0.5 }),
  call('twice', 'gpt-4o', { 'gen_ai.operation.name': 'invoke_agent' }, { ...twice, spanId: 'agent' }),
  call('twice', 'gpt-4o', {}, { ...twice, parentId: 'agent', scope: 'one' }),
  call('twice', 'gpt-4o', {}, { ...twice, parentId: 'agent', spanId: 'copy', scope: 'another' }),
]

let ledger: TestLedger
const findingsOf = async (kind: string, subject?: string) =>
  (await ledger.get('/quality')).findings.filter(
    (each) => each.kind === kind && each.subject === (subject ?? each.subject),
  )

beforeAll(async () => {
  ledger = await testLedger()
  await ledger.send(SPANS)
})

test('with no period it covers all that was loaded, and agrees with the report', async () => {
  const [quality, { total }] = await Promise.all([ledger.get('/quality'), ledger.report()])
  expect(quality).toMatchObject({
    total: { calls: total.calls, cost_usd: total.cost_usd, unpriced_calls: 7 },
    unattributed: { tenant: { calls: 1, cost_usd: '0.007' }, agent: { calls: 0 } },
    double_counting_removed: { wrapper: { spans: 1, cost_usd: '0.007' }, duplicate: { spans: 1, cost_usd: '0.007' } },
    catalogue: { source: 'bundled', published_on: '2026-10-15' },
  })
  const found = (kind: string) => quality.findings.filter((each) => each.kind === kind)
  expect(quality.findings[0]).toMatchObject({
    kind: 'unpriced_model',
    subject: 'house-8b',
    at_stake_usd: null,
    last_day: '2026-09-16',
    services: [
      { service: 'chat', calls: 2 },
      { service: 'batch', calls: 1 },
    ],
  })
  expect(found('no_usage')).toMatchObject([{ subject: 'gpt-4o', services: [{ service: 'stream' }] }])
  expect(found('no_cache_counts')).toMatchObject([{ at_stake_usd: '0.007', services: [{ service: 'otel' }] }])
  expect(found('cost_disagrees')).toMatchObject([{ calls: 1, at_stake_usd: '0.065', services: [{ service: 'proxy' }] }])
  expect(found('reported_cost')).toMatchObject([{ subject: 'house-70b', at_stake_usd: '0.5' }])
  expect(quality.findings.map(({ severity }) => severity).join(' ')).toMatch(/^(error )+(warning )+(info ?)+$/)
})

test('a filter or a period narrows it, and an empty answer says where the data is', async () => {
  const { findings } = await ledger.get('/quality', { where: 'service=stream' })
  expect(findings.filter(({ calls }) => calls > 0).map(({ kind }) => kind)).toEqual(['no_usage'])
  expect((await ledger.get('/quality', { from: '2026-09-16' })).total.calls).toBe(1)
  expect((await ledger.get('/quality', { period: '2025-01' })).data_days).toEqual({
    first: '2026-09-15',
    last: '2026-09-16',
  })
})

test.each([
  ['unpriced_model', 'house-8b', 'prices'],
  ['unpriced_model', HOSTILE, 'prices'],
  ['unpriced_model', 'claude-haiku-4-5', 'prices'],
  ['unpriced_model', 'prod-gpt-4o-eu', 'aliases'],
  ['missing_fee', 'gpt-3.5-turbo', 'prices'],
  ['reported_cost', 'house-70b', 'prices'],
  ['unattributed', 'tenant', 'labels'],
])('pasting the fix cures %s: %j', async (kind, subject, section) => {
  await ledger.configure('')
  const [{ fixes }] = await findingsOf(kind, subject)
  const { text } = fixes[0]
  expect(Object.keys(parse(text))).toEqual([section])
  if (section === 'prices') await expect(ledger.configure(text)).rejects.toThrow(/test.yaml:\d+: prices\[0\].rates/)
  await ledger.configure(text.replaceAll(': # US dollars', ': 2 # US dollars'))
  const { findings } = await ledger.get('/quality')
  expect(
    findings.filter((each) => (each.kind === kind && each.subject === subject) || each.kind === 'unused_setting'),
  ).toEqual([])
})

test('any text survives quoting', () => {
  const text = String.fromCharCode(...Array.from({ length: 0x2100 }, (_, code) => code), 0xfeff, 0xffff)
  expect(parse(`key: ${quoted(text)}`).key).toBe(text)
  expect(quoted(text)).not.toMatch(/\p{Cc}/u)
})

test('settings that match nothing are found', async () => {
  await ledger.configure(`
prices: [{ model: "gpt-4*", discount: 5 }, { model: gtp-4o, discount: 9 }, { provider: openai, tier: flex, discount: 1 }]
aliases: { prod-gpt-4o-eu: gpt-4o, prod-chat: gpt-4.1 }
tools: [{ name: maps, per_call: 1 }]`)
  const findings = await findingsOf('unused_setting')
  expect(findings.map(({ subject }) => subject)).toEqual(['prices[1]', 'prices[2]', 'aliases.prod-chat', 'tools[0]'])
  expect(findings[0].detail).toContain('Did you mean "gpt-4o"?')
})

test('rolled-up days give the same answer as their steps', async () => {
  const fromSteps = await ledger.get('/quality', { where: 'service!=none' })
  ledger = await ledger.reopen()
  expect((await ledger.get('/status')).stale_days).toBe(0)
  const rolled = await ledger.get('/quality')
  expect({ ...rolled, findings: rolled.findings.filter(({ kind }) => kind !== 'unused_setting') }).toEqual(fromSteps)
})
