import { promptTokens } from '../../pricing/usage.ts'
import { ABSENT, type Convention, type CountField, Counts, isCount, readCount, toUsage } from './counts.ts'
import type { Facts } from './facts.ts'
import { dig, isObject, type JsonObject } from './values.ts'

/** Where the usage objects of Anthropic, OpenAI, Gemini and Bedrock, and libraries' copies of them, keep each count. */
const PATHS: Partial<Record<CountField, string[]>> = {
  input: ['input_tokens', 'prompt_tokens', 'inputTokens', 'promptTokens', 'promptTokenCount', 'prompt_token_count'],
  output: [
    'output_tokens',
    'completion_tokens',
    'outputTokens',
    'completionTokens',
    'candidatesTokenCount',
    'candidates_token_count',
  ],
  total: ['total_tokens', 'totalTokens', 'totalTokenCount', 'total_token_count'],
  cacheRead: [
    'cache_read_input_tokens',
    'prompt_tokens_details.cached_tokens',
    'input_tokens_details.cached_tokens',
    'input_token_details.cache_read',
    'prompt_cache_hit_tokens',
    'cacheReadInputTokens',
    'cachedContentTokenCount',
    'cached_content_token_count',
    'cachedContentTokens',
  ],
  cacheWrite: [
    'cache_creation_input_tokens',
    'prompt_tokens_details.cache_creation_tokens',
    'prompt_tokens_details.cache_write_tokens',
    'input_tokens_details.cache_write_tokens',
    'input_token_details.cache_creation',
    'cacheWriteInputTokens',
  ],
  cacheWrite1h: [
    'cache_creation.ephemeral_1h_input_tokens',
    'prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens',
    'input_token_details.ephemeral_1h_input_tokens',
  ],
  reasoning: [
    'completion_tokens_details.reasoning_tokens',
    'output_tokens_details.reasoning_tokens',
    'output_token_details.reasoning',
    'thoughtsTokenCount',
    'thoughts_token_count',
    'thoughtsTokens',
  ],
  inputAudio: ['prompt_tokens_details.audio_tokens', 'input_tokens_details.audio_tokens', 'input_token_details.audio'],
  inputImage: ['prompt_tokens_details.image_tokens', 'input_tokens_details.image_tokens'],
  outputAudio: ['completion_tokens_details.audio_tokens', 'output_token_details.audio'],
  outputImage: ['completion_tokens_details.image_tokens', 'output_tokens_details.image_tokens'],
  webSearches: ['server_tool_use.web_search_requests', 'prompt_tokens_details.web_search_requests'],
}

/** Counts that come as lists: Gemini's by modality, Bedrock's by cache lifetime. */
const LISTS: [field: CountField, keys: string[], label: string][] = [
  ['inputAudio', ['promptTokensDetails', 'prompt_tokens_details'], 'AUDIO'],
  ['inputImage', ['promptTokensDetails', 'prompt_tokens_details'], 'IMAGE'],
  ['cacheReadAudio', ['cacheTokensDetails', 'cache_tokens_details'], 'AUDIO'],
  ['cacheReadImage', ['cacheTokensDetails', 'cache_tokens_details'], 'IMAGE'],
  ['outputAudio', ['candidatesTokensDetails', 'candidates_tokens_details'], 'AUDIO'],
  ['outputImage', ['candidatesTokensDetails', 'candidates_tokens_details'], 'IMAGE'],
  ['cacheWrite1h', ['cacheDetails'], '1h'],
]

type CountReader = (value: unknown, key: string) => number
type Finder = { field: CountField; find(value: unknown): unknown }

/** By the first key of its path, so that reading an object costs one lookup for each key that it has. */
const FINDERS = new Map<string, Finder[]>()
function addFinder(key: string, finder: Finder): void {
  FINDERS.set(key, [...(FINDERS.get(key) ?? []), finder])
}
for (const [field, paths] of Object.entries(PATHS) as [CountField, string[]][]) {
  for (const [key = '', ...rest] of paths.map((path) => path.split('.'))) {
    addFinder(key, { field, find: (value) => dig(value, ...rest) })
  }
}
for (const [field, keys, label] of LISTS) {
  for (const key of keys) addFinder(key, { field, find: (list) => listed(list, label) })
}

function listed(list: unknown, label: string): unknown {
  if (!Array.isArray(list)) return undefined
  const entry = list.filter(isObject).find((item) => (item.modality ?? item.ttl) === label)
  return entry?.tokenCount ?? entry?.token_count ?? entry?.inputTokens
}

export function readUsageObject(usage: JsonObject, read: CountReader = readCount): Counts {
  const counts = new Counts()
  for (const key in usage) {
    for (const { field, find } of FINDERS.get(key) ?? []) {
      counts[field] = Math.max(counts[field], read(find(usage[key]), key))
    }
  }
  return counts
}

const NATIVE_CACHE_KEYS = [
  'cache_read_input_tokens',
  'cache_creation_input_tokens',
  'cacheReadInputTokens',
  'cacheWriteInputTokens',
]
const THOUGHT_KEYS = ['thoughtsTokenCount', 'thoughts_token_count', 'thoughtsTokens']

function conventionOf(usage: JsonObject): Convention {
  // Gateways add Anthropic's cache keys to an object in OpenAI's style, whose input includes them.
  const openAiStyle = 'prompt_tokens' in usage || 'input_tokens_details' in usage
  return {
    cacheOutside: !openAiStyle && NATIVE_CACHE_KEYS.some((key) => key in usage),
    reasoningOutside: THOUGHT_KEYS.some((key) => key in usage),
    remainder: null,
  }
}

/** Gemini bills what its own tools read as input, but counts it apart from the prompt. */
function addToolUse(counts: Counts, usage: JsonObject): void {
  const toolUse = usage.toolUsePromptTokenCount ?? usage.tool_use_prompt_token_count
  if (!isCount(toolUse) || counts.input !== (usage.promptTokenCount ?? usage.prompt_token_count)) return
  counts.input += toolUse
  if (counts.uncached !== ABSENT) counts.uncached += toolUse
}

const DETAILS = (Object.keys(new Counts()) as CountField[]).filter(
  (field) => field !== 'input' && field !== 'output' && field !== 'total',
)

/**
 * Completes a span's counts from the provider's usage object, which also shows what they include.
 * Returns false, and takes nothing, when the object contradicts them: it may be a completion that looks like usage.
 */
export function addProviderUsage(facts: Facts, object: JsonObject): boolean {
  const own = facts.counts
  const convention = conventionOf(object)
  if (own.input === ABSENT && own.output === ABSENT) {
    facts.counts = readUsageObject(object)
    facts.cacheOutside = convention.cacheOutside
    facts.reasoningOutside = convention.reasoningOutside
    addToolUse(facts.counts, object)
    return true
  }

  const sent = readUsageObject(object, (value) => (isCount(value) ? value : ABSENT))
  const usage = sent.input === ABSENT ? null : toUsage(sent, convention)
  if (usage !== null) {
    const sameInput = own.input === usage.input || own.input === promptTokens(usage)
    if (!sameInput && own.output !== sent.output && own.output !== usage.output) return false
    if (sameInput && usage.cache_read + usage.cache_write > 0) sent.uncached = usage.input
    if (sent.reasoning > 0) facts.reasoningOutside = own.output === usage.output - sent.reasoning
    // A total that the library added up itself would hide what the provider's object has just shown.
    if (own.total === ABSENT || sent.reasoning > 0) own.total = sameInput ? sent.total : ABSENT
  }
  for (const field of DETAILS) if (own[field] <= 0) own[field] = Math.max(own[field], sent[field])
  addToolUse(own, object)
  return true
}
