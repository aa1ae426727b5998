import { crc32 } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { CASE_NAMES, classes, entries, expectedOf, readCase } from './support.ts'

const LABELS = { tenant_id: 'acme', business_type: 'refund' }
const SONNET = 'claude-sonnet-4-5-20250929'
const GPT = 'gpt-4o-2024-08-06'
const NOVA = 'amazon.nova-pro-v1:0'

/** Cases in which settling has to set some call spans aside. */
const HAS_SURPLUS_CALLS = /double-|step-log|export-resent|failed-calls|span-partial|usage-only-on-parent/

describe('calls add up to what the provider reported', () => {
  test.each(CASE_NAMES.filter((name) => !HAS_SURPLUS_CALLS.test(name)))('%s', async (name) => {
    const calls = (await readCase(name)).filter((span) => span.kind === 'call')
    const sums = [0, 1, 2, 3].map((index) => calls.reduce((sum, call) => sum + (classes(call)?.[index] ?? 0), 0))
    const { calls: count, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens } = expectedOf(name)
    expect([calls.length, ...sums]).toEqual([count, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens])
  })
})

describe('the first call of each library', () => {
  test.each([
    ['adk-gemini', { requestModel: 'gemini-2.5-flash', provider: '', agent: 'policy' }, { 'session.id': 'session-1' }],
    [
      'aisdk5-anthropic-cache',
      { responseModel: SONNET, agent: 'triage', usage: { parts: { cache_write_1h: 1201 } } },
      LABELS,
    ],
    ['aisdk5-stream-embed-two-tenants', { firstTokenMs: 407, details: ['tools_available', 'ask_policy'] }, LABELS],
    ['aisdk7-legacy-spans', { provider: 'openai.chat', agent: 'policy', finishReason: 'stop' }, {}],
    ['aisdk7-mixed-subagent', { responseModel: SONNET, agent: '', finishReason: 'tool_calls' }, {}],
    [
      'anthropic-native-1h-cache',
      { tier: 'standard', host: '127.0.0.1', usage: { parts: { cache_write_1h: 1201 } } },
      {},
    ],
    [
      'genkit-gemini',
      { requestModel: 'gemini-2.5-pro', provider: 'gcp.gemini', responseId: 'ccae91c51c4da7c5901b1d3f' },
      {},
    ],
    ['langfuse-openai', { responseModel: GPT }, { ...LABELS, 'user.id': 'user-7', 'session.id': 'session-1' }],
    [
      'langfuse-langchain',
      { agent: 'triage', step: 'model_request' },
      { ...LABELS, session_id: 'session-1', 'step.index': '1' },
    ],
    ['litellm-otel-callback', { responseModel: GPT, reportedCost: 9_952_500_000n }, LABELS],
    ['mastra-subagent', { requestModel: SONNET, agent: 'triage', usage: { parts: { cache_write_1h: 1201 } } }, LABELS],
    ['openai-agents-openinference', { responseModel: GPT, responseId: 'resp_067da7783d1b1a2e1ea77bdb' }, {}],
    ['openinference-anthropic', { responseModel: SONNET, usage: { parts: { cache_write_1h: 1201 } } }, LABELS],
    [
      'openinference-bedrock',
      { requestModel: NOVA, responseModel: '', responseId: '70a155dd6ebf81d48c937156' },
      LABELS,
    ],
    [
      'openlit-openai-anthropic',
      { tool: '', reportedCost: 0n },
      { ...LABELS, 'service.name': 'support-desk', 'deployment.environment': 'default' },
    ],
    ['openllmetry-aisdk5', { responseModel: SONNET, agent: 'triage' }, LABELS],
    ['openllmetry-anthropic-workflow', { agent: 'triage', responseId: '' }, LABELS],
    ['otel-bedrock', { requestModel: NOVA, responseId: '465ffd6360936bda90b8c37c' }, { 'cloud.region': 'us-east-1' }],
    ['strands-bedrock-anthropic', { requestModel: NOVA, provider: '', finishReason: 'tool_calls' }, {}],
    ['traccia-node-otlp', { requestModel: GPT, reportedCost: 130_650_000_000n }, {}],
  ])('%s', async (name, fields, attributes) => {
    const call = (await readCase(`captured/${name}`)).find((span) => span.kind === 'call')
    expect(call).toMatchObject(fields)
    expect(entries(call.attributes)).toEqual(attributes)
  })
})

describe('agent and tool spans are recognised and named', () => {
  test.each([
    ['adk-gemini', 'policy'],
    ['aisdk6-mixed', 'ask_policy'],
    ['aisdk7-mixed-subagent', 'ask_policy'],
    ['double-langchain-openinference-openai', 'ask_policy'],
    ['genkit-gemini', 'ask_policy'],
    ['langfuse-langchain', 'ask_policy'],
    ['mastra-subagent', 'agent-policy'],
    ['openllmetry-anthropic-workflow', 'ask_policy'],
    ['strands-bedrock-anthropic', 'policy'],
  ])('%s', async (name, tool) => {
    const spans = await readCase(`captured/${name}`)
    expect(spans.filter((span) => span.kind === 'agent').map((span) => span.agent)).toEqual(['policy', 'triage'])
    expect(spans.filter((span) => span.tool !== '')).toMatchObject([{ kind: 'tool', tool }])
  })
})

test('a call in a nested LangChain agent does not take the outer name', async () => {
  const spans = await readCase('captured/langfuse-langchain')
  expect(spans.filter((span) => span.kind === 'call').map((span) => span.agent)).toEqual(['triage', '', 'triage'])
})

test('both records of a call get the same response id', async () => {
  const calls = (await readCase('captured/double-langchain-openinference-openai')).filter(
    (span) => span.kind === 'call',
  )
  const ids = calls.map((call) => call.responseId)
  expect(new Set(ids).size).toBe(3)
  expect(ids.slice(0, 3)).toEqual(ids.slice(3))
})

test('LiteLLM: the raw child has no usage, and a made-up id is none', async () => {
  const spans = await readCase('captured/litellm-otel-callback')
  expect(spans[1]).toMatchObject({ name: 'raw_gen_ai_request', kind: 'other', usage: null })
  expect(spans[2]).toMatchObject({ kind: 'call', responseId: '' })
})

test.each([
  ['audio-tokens', { input_audio: 800, output_audio: 600 }],
  ['image-output-tokens', { output_image: 1290 }],
  ['reasoning-only-in-total', { reasoning: 1700 }],
  ['web-search-fee', { web_search: 3 }],
])('parts of %s', async (name, parts) => {
  expect((await readCase(`reported/${name}`))[0].usage.parts).toEqual(parts)
})

test('a plain step is a call and a tool at once', async () => {
  const step = (await readCase('plain/step-spans'))[1]
  expect(step).toMatchObject({
    kind: 'call',
    tool: 'order_service.query',
    outputBytes: 12480,
    finishReason: 'tool_calls',
  })
  expect(entries(step.details)).toEqual({
    tool_result_summary: '订单已发货',
    tool_input_hash: String(crc32('{"order_id":"SO-1"}')),
    context_tokens: '5844',
    context_max_tokens: '32000',
  })
})

test('a summary: kinds come from tokens, cost and names', async () => {
  const spans = await readCase('plain/tracer-summary')
  expect(spans.map((span) => span.kind)).toEqual(['other', 'other', 'call', 'tool', 'call'])
  expect(spans[3].tool).toBe('search_files')
})

test.each(CASE_NAMES)('no prompt, completion or tool text is kept from %s', async (name) => {
  const kept = JSON.stringify(await readCase(name), (_key, value) => (typeof value === 'bigint' ? '' : value))
  expect(kept).not.toMatch(/order 1042|refunded|support tickets|refund policy|30 days|"SO-1/i)
})
