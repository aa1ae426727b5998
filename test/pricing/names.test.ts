import { expect, test } from 'vitest'
import { chargeOf, listBook, spelled } from './helpers.ts'

const SONNET = 'claude-sonnet-4-5-20250929'
const BEDROCK_SONNET = `anthropic.${SONNET}-v1:0`
const PROFILE = 'arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/k3x9'

test.each([
  ['gpt-4o-2024-08-06', '', {}, 'openai gpt-4o 2.5'],
  [' GPT-4o ', 'openai.responses', {}, 'openai gpt-4o 2.5'],
  ['gpt-4o-2024-05-13', 'openai', {}, 'openai gpt-4o-2024-05-13 5'],
  ['gpt-4o-20240513', 'openai', {}, 'openai gpt-4o-2024-05-13 5'],
  ['gpt-5.2-2025-12-17', 'openai', {}, 'openai gpt-5.2 1.75'],
  ['gpt-5.2_2025-12-11', 'azure.ai.openai', {}, 'azure gpt-5.2 1.75'],
  ['gpt-35-turbo-1106', 'azure.chat', {}, 'azure gpt-3.5-turbo-1106 1'],
  ['gpt-4o', 'azure.ai.inference', {}, 'azure gpt-4o 2.5'],
  ['gpt-4o', 'openai', { host: 'https://acme.openai.azure.com/openai/v1' }, 'azure gpt-4o 2.5'],
  ['gpt-4o', 'openai', { host: '127.0.0.1:4000' }, 'openai gpt-4o 2.5'],
  ['gpt-4o', 'my-gateway.chat', {}, 'openai gpt-4o 2.5'],
  ['gpt-4o', 'openai', { responseModel: 'unknown' }, 'openai gpt-4o 2.5'],
  ['gpt-4o', 'azure', { responseModel: 'gpt-4.1-mini-2025-04-14' }, 'azure gpt-4.1-mini 0.4'],
  ['gpt-4', 'openai', { responseModel: 'gpt-4-0999' }, 'openai gpt-4 30'],
  ['azure/chat', 'litellm', { responseModel: 'gpt-4o-2024-08-06' }, 'azure gpt-4o 2.5'],
  ['openai:gpt-4o', '', {}, 'openai gpt-4o 2.5'],
  ['text-embedding-3-small', '', {}, 'openai text-embedding-3-small 0.02'],
  ['ft:gpt-4o-mini-2024-07-18:acme:router:AbCd', '', {}, 'openai ft:gpt-4o-mini 0.3'],
  [SONNET, 'strands-agents', {}, 'anthropic claude-sonnet-4-5 3'],
  [`anthropic/${SONNET}`, 'openai', {}, 'anthropic claude-sonnet-4-5 3'],
  ['claude-opus-4-7[1m]', 'anthropic', {}, 'anthropic claude-opus-4-7 5'],
  [SONNET, 'vertex.anthropic.messages', {}, 'google claude-sonnet-4-5 3'],
  ['claude-sonnet-4-5@20250929', 'anthropic', {}, 'google claude-sonnet-4-5 3'],
  ['vertex_ai/claude-sonnet-4-6', '', {}, 'google claude-sonnet-4-6 3'],
  ['googleai/gemini-2.5-pro', '', {}, 'google gemini-2.5-pro 1.25'],
  ['models/gemini-2.5-flash', 'gcp.gen_ai', {}, 'google gemini-2.5-flash 0.3'],
  ['projects/p/locations/eu/publishers/google/models/gemini-2.5-flash', '', {}, 'google gemini-2.5-flash 0.3'],
  ['gemini-2.5-pro-preview-05-06', 'google.generative-ai', {}, 'google gemini-2.5-pro 1.25'],
  ['openai/gpt-4o', 'gcp.vertex.agent', {}, 'openai gpt-4o 2.5'],
  [`us.${BEDROCK_SONNET}`, '', {}, `aws ${BEDROCK_SONNET} 3.3`],
  [`global.${BEDROCK_SONNET}`, 'anthropic', { responseModel: SONNET }, `aws ${BEDROCK_SONNET} 3`],
  [`bedrock/converse/eu.${BEDROCK_SONNET}`, 'litellm', {}, `aws ${BEDROCK_SONNET} 3.3`],
  [`arn:aws:bedrock:eu-west-1:0:inference-profile/eu.${BEDROCK_SONNET}`, '', {}, `aws ${BEDROCK_SONNET} 3.3`],
  [SONNET, 'bedrock.anthropic.messages', {}, `aws ${BEDROCK_SONNET} 3.3`],
  [PROFILE, 'anthropic', { responseModel: SONNET }, `aws ${BEDROCK_SONNET} 3.3`],
  ['nova-pro-v1:0', 'aws', {}, 'aws amazon.nova-pro-v1:0 0.8'],
  ['us.amazon.nova-pro-v1:0', 'amazon-bedrock', {}, 'aws amazon.nova-pro-v1:0 0.8'],
  ['openrouter/openai/gpt-5.1', '', {}, 'openrouter openai/gpt-5.1 1.25'],
  ['anthropic/claude-sonnet-4.5', 'openai', { host: 'openrouter.ai' }, 'openrouter anthropic/claude-sonnet-4.5 3'],
  ['deepseek/deepseek-r1:free', '', {}, 'openrouter deepseek/deepseek-r1:free 0'],
  ['openai/gpt-oss-120b', 'groq.chat', {}, 'groq openai/gpt-oss-120b 0.15'],
  ['grok-3', 'x_ai', {}, 'x-ai grok-3 3'],
  ['deepseek-v4-pro', 'openai', { host: 'api.deepseek.com:443' }, 'deepseek deepseek-v4-pro 0.66'],
  ['omni-moderation-latest', 'openai', {}, 'openai moderation 0'],
])('%s from "%s" %o', (name, provider, rest, expected) => {
  const { provider: biller, name: shown } = listBook.model(spelled(name, provider, rest))
  const charge = chargeOf(listBook, spelled(name, provider, rest), { input: 10 })
  expect(`${biller} ${shown} ${charge?.price.rates.input}`).toBe(expected)
})

test.each([
  ['', 'openai', {}],
  ['example-house-model-v3', 'openai', {}],
  ['gemini-2.5-pro-newthing', 'google', {}],
  ['claude-opus-4-10', 'anthropic', {}],
  ['wrapper-api-gpt-4o', 'azure', {}],
  ['my-o4-mini-deployment', 'azure', {}],
  ['gpt-4o', 'azure', { responseModel: 'gpt-9-nova' }],
  [PROFILE, 'aws.bedrock', {}],
  ['claude-opus-4-7', 'snowflake', {}],
  ['deepseek-ai/DeepSeek-V4-Flash-0731', '', {}],
  ['deepseek-chat', 'openai', { host: 'api.deepinfra.com' }],
  ['deepseek-r1:8b', 'openai', {}],
  ['gpt-oss-120b', 'ollama.chat', {}],
  ['gpt-oss-120b', 'our-cluster', {}],
  ['vertex_ai/mistral-large', '', {}],
  ['qwen-3-coder-480b', 'cerebras', {}],
  ['whisper-1', 'openai', {}],
])('%s from "%s" %o has no price', (name, provider, rest) => {
  expect(chargeOf(listBook, spelled(name, provider, rest), { input: 10 })).toBeNull()
})

test('an unknown model keeps the name that was sent', () => {
  const model = listBook.model(spelled('chat', 'openai', { responseModel: 'House-1' }))
  expect(model).toMatchObject({ name: 'House-1', sentName: 'House-1', provider: 'openai', contextWindow: 0 })
})

test('equal spellings give one object, until a flood of names pushes it out', () => {
  const first = listBook.model(spelled('gpt-4o'))
  expect(listBook.model(spelled('gpt-4o'))).toBe(first)
  for (let i = 0; i < 10_001; i++) listBook.model(spelled(`model-${i}`))
  expect(listBook.model(spelled('gpt-4o'))).not.toBe(first)
  expect(listBook.model(spelled('gpt-4o')).fingerprint).toBe(first.fingerprint)
})
