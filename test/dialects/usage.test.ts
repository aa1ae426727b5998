import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { classes, read } from './support.ts'

const json = JSON.stringify
const genAi = (provider: string, model: string, counts: Record<string, number>) => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.system': provider,
  'gen_ai.request.model': model,
  ...Object.fromEntries(Object.entries(counts).map(([key, count]) => [`gen_ai.usage.${key}`, count])),
})
const aiSdk = (provider: string, input: number, output: number, rest = {}) => ({
  'ai.operationId': 'ai.generateText.doGenerate',
  'ai.model.provider': provider,
  'ai.model.id': 'model',
  'ai.usage.inputTokens': input,
  'ai.usage.outputTokens': output,
  ...rest,
})
const openInference = (input: number, output: number, response: unknown, rest = {}) => ({
  'openinference.span.kind': 'LLM',
  'llm.model_name': 'model',
  'llm.token_count.prompt': input,
  'llm.token_count.completion': output,
  'output.value': json(response),
  ...rest,
})
const langfuse = (usage: object) => ({
  'langfuse.observation.type': 'generation',
  'langfuse.observation.usage_details': json(usage),
})

describe('disjoint usage reads back the same from any convention', () => {
  // i: uncached input, r: cache read, w: cache write, t: visible output, k: reasoning.
  const anthropic = ({ i, r, w, t, k }) => ({
    input_tokens: i,
    cache_read_input_tokens: r,
    cache_creation_input_tokens: w,
    output_tokens: t + k,
  })
  const cache = ({ r, w }) => ({ 'cache_read.input_tokens': r, 'cache_creation.input_tokens': w })
  const writers = {
    inclusive: (u) =>
      read(
        genAi('anthropic', 'claude', {
          input_tokens: u.i + u.r + u.w,
          output_tokens: u.t + u.k,
          reasoning_tokens: u.k,
          ...cache(u),
        }),
      ),
    'all outside, shown by the total': (u) =>
      read(
        genAi('x', 'm', {
          input_tokens: u.i,
          output_tokens: u.t,
          reasoning_tokens: u.k,
          total_tokens: u.i + u.r + u.w + u.t + u.k,
          ...cache(u),
        }),
      ),
    'OpenLLMetry with Anthropic': (u) =>
      read(
        genAi('anthropic', 'claude', {
          input_tokens: u.i,
          output_tokens: u.t + u.k,
          total_tokens: u.i + u.t + u.k,
          ...cache(u),
        }),
        { scope: '@traceloop/instrumentation-anthropic' },
      ),
    'Strands with Anthropic': (u) =>
      read(genAi('strands-agents', 'claude-haiku-4-5', { input_tokens: u.i, output_tokens: u.t + u.k, ...cache(u) }), {
        scope: 'strands-agents',
      }),
    'AI SDK 5 with Anthropic': (u) =>
      read(
        aiSdk('anthropic.messages', u.i, u.t + u.k, {
          'ai.response.providerMetadata': json({ anthropic: { usage: anthropic(u) } }),
        }),
      ),
    'early AI SDK 6, shown by the raw usage': (u) =>
      read(
        aiSdk('anthropic.messages', u.i + u.r + u.w, u.t + u.k, {
          'ai.response.providerMetadata': json({ anthropic: { usage: anthropic(u) } }),
        }),
      ),
    'OpenInference with LangChain and Anthropic': (u) =>
      read(
        openInference(u.i + u.r + u.w, u.t + u.k, {
          generations: [[{ message: { kwargs: { response_metadata: { usage: anthropic(u) } } } }]],
        }),
      ),
    'OpenInference with Bedrock': (u) =>
      read(
        openInference(u.i, u.t + u.k, {
          usage: { inputTokens: u.i, outputTokens: u.t + u.k, cacheReadInputTokens: u.r, cacheWriteInputTokens: u.w },
        }),
      ),
    Langfuse: (u) =>
      read(
        langfuse({
          input: u.i,
          input_cache_read: u.r,
          input_cache_creation: u.w,
          output: u.t,
          output_reasoning: u.k,
          total: u.i + u.r + u.w + u.t + u.k,
        }),
      ),
    plain: (u) =>
      read({
        'llm.model': 'm',
        'step.type': 'llm_call',
        'llm.input_tokens': u.i,
        'llm.cache_read_tokens': u.r,
        'llm.cache_creation_tokens': `${u.w}`,
        'llm.output_tokens': u.t + u.k,
      }),
  }
  // Small counts make the coincidences that could mislead: a cache as large as the reasoning, or as the input.
  const count = fc.oneof(fc.nat(3), fc.nat(300_000))
  test.each(Object.entries(writers))('%s', (_name, write) => {
    const usage = fc.record({ i: count, r: count, w: count, t: count, k: count })
    const property = fc.property(usage, (u) => {
      expect(classes(write(u))).toEqual([u.i, u.r, u.w, u.t + u.k])
    })
    fc.assert(property, { seed: 1, numRuns: 1000 })
  })
})

describe('libraries and providers without a capture', () => {
  const usageMetadata = {
    promptTokenCount: 1000,
    cachedContentTokenCount: 400,
    candidatesTokenCount: 90,
    thoughtsTokenCount: 60,
    totalTokenCount: 1150,
  }
  const gemini = (more = {}) => ({
    'ai.response.providerMetadata': json({ google: { usageMetadata: { ...usageMetadata, ...more } } }),
  })
  const bedrockWrite = json({ bedrock: { usage: { cacheWriteInputTokens: 50 } } })
  test.each([
    ['AI SDK 5, Gemini', aiSdk('google.generative-ai', 1000, 90, gemini()), 'ai', [600, 400, 0, 150]],
    [
      'AI SDK 6, Gemini',
      aiSdk('google.generative-ai', 1000, 150, { ...gemini(), 'ai.usage.inputTokenDetails.noCacheTokens': 600 }),
      'ai',
      [600, 400, 0, 150],
    ],
    [
      'AI SDK 5, Gemini with its own tools',
      aiSdk('google.generative-ai', 1000, 90, gemini({ toolUsePromptTokenCount: 70, totalTokenCount: 1220 })),
      'ai',
      [670, 400, 0, 150],
    ],
    [
      'AI SDK 5, Gemini stream',
      aiSdk('google.vertex.chat', 1000, 90, { 'ai.usage.reasoningTokens': 60, 'ai.usage.cachedInputTokens': 400 }),
      'ai',
      [600, 400, 0, 150],
    ],
    [
      'AI SDK 5, Bedrock stream',
      aiSdk('amazon-bedrock', 1000, 90, {
        'ai.usage.cachedInputTokens': 400,
        'ai.response.providerMetadata': bedrockWrite,
      }),
      'ai',
      [1000, 400, 50, 90],
    ],
    [
      'AI SDK 7, Bedrock',
      genAi('aws.bedrock', 'amazon.nova-pro-v1:0', {
        input_tokens: 1000,
        output_tokens: 90,
        'cache_read.input_tokens': 400,
      }),
      'gen_ai',
      [600, 400, 0, 90],
    ],
    [
      'Strands, Bedrock without streaming',
      genAi('strands-agents', 'amazon.nova-pro-v1:0', { input_tokens: 1000, output_tokens: 90, total_tokens: 1490 }),
      'strands-agents',
      [1000, 400, 0, 90],
    ],
    [
      'Strands, OpenAI',
      genAi('strands-agents', 'gpt-4o', { input_tokens: 1000, output_tokens: 90, cache_read_input_tokens: 400 }),
      'strands-agents',
      [600, 400, 0, 90],
    ],
    [
      'OpenLIT, Claude behind an OpenAI client',
      genAi('openai', 'anthropic/claude-haiku-4.5', { input_tokens: 1000, output_tokens: 90, cache_read_tokens: 400 }),
      'openlit.instrumentation.openai',
      [600, 400, 0, 90],
    ],
    [
      'a cache larger than the input',
      genAi('x', 'm', { input_tokens: 10, output_tokens: 90, cache_read_tokens: 400 }),
      'app',
      [10, 400, 0, 90],
    ],
    [
      'an unexplained total',
      genAi('openai', 'gpt-4o', { input_tokens: 10, output_tokens: 90, total_tokens: 500 }),
      'app',
      [10, 0, 0, 90],
    ],
    [
      'Langfuse, audio and predictions',
      langfuse({ input: 200, input_audio_tokens: 800, output: 90, output_rejected_prediction_tokens: 10, total: 1100 }),
      'langfuse-sdk',
      [1000, 0, 0, 100],
    ],
    [
      "Langfuse, OpenAI's own object",
      langfuse({ prompt_tokens: 1000, completion_tokens: 90, prompt_tokens_details: { cached_tokens: 400 } }),
      'langfuse-sdk',
      [600, 400, 0, 90],
    ],
  ])('%s', (_name, attributes, scope, expected) => {
    expect(classes(read(attributes, { scope }))).toEqual(expected)
  })

  test('the AI SDK gives the served tier, and its invented ids are none', () => {
    const rest = {
      'gen_ai.response.id': 'aitxt-abc',
      'ai.response.providerMetadata': json({ openai: { serviceTier: 'flex' } }),
    }
    expect(read(aiSdk('openai.responses', 1, 1, rest))).toMatchObject({ tier: 'flex', responseId: '' })
  })

  test('searches are counted in a response', () => {
    const output = [
      { type: 'web_search_call' },
      { type: 'web_search_call', action: { type: 'open_page' } },
      { type: 'file_search_call' },
    ]
    expect(read(openInference(5, 5, { id: 'resp_1', object: 'response', output })).usage.parts).toEqual({
      web_search: 1,
      file_search: 1,
    })
  })

  test('OpenInference keeps the region of a Bedrock profile', () => {
    const modelId = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'
    const rest = { 'llm.model_name': 'claude-sonnet-4-5-20250929', 'input.value': json({ modelId }) }
    expect(read(openInference(5, 5, {}, rest), { name: 'bedrock.converse' })).toMatchObject({
      requestModel: modelId,
      responseModel: '',
    })
  })
})

test('a completion cannot pose as usage or as an id', () => {
  const usage = { input_tokens: 7, output_tokens: 7, cache_read_input_tokens: 900 }
  const completions = [
    { id: 'order-1' },
    { id: 'order-1', usage },
    { content: [{ text: json({ usage }), input: { usage } }] },
  ]
  for (const completion of completions) {
    const span = read(openInference(1000, 90, completion))
    expect([classes(span), span.responseId]).toEqual([[1000, 0, 0, 90], ''])
  }
})
