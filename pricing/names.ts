const BEDROCK_VENDOR =
  /^(?:[a-z-]{2,8}\.)?(?:anthropic|amazon|meta|mistral|cohere|ai21|deepseek|openai|qwen|google|nvidia|writer|moonshot|minimax)\.(?=[a-z])/
const BEDROCK_REVISION = /-v\d+:\d+$/
const BEDROCK_ARN = /(^|\/)arn:aws[a-z-]*:bedrock:/

/** Parts of a name that do not change the price, and what replaces each. */
const REWRITES: [RegExp, string][] = [
  [/\[\d+[mk]\]$/, ''],
  [/:(nitro|floor|exacto)$/, ''],
  [/^(?:.*\/)?(?:arn:aws.*|publishers\/[^/]+\/models)\//, ''],
  [/^models\//, ''],
  [/^(ft:[^:]+):.*/, '$1'],
  [/\.ft-.*/, '.ft-'],
  [/^gpt-35/, 'gpt-3.5'],
  [/^(omni|text)-(?=moderation)/, ''],
]

/** Path segments of LiteLLM and others that name an API or a region. */
const NEUTRAL_PREFIX = /^(litellm|litellm_proxy|converse|invoke|responses|chat|[a-z]{2}-[a-z]+-\d)$/

/** Hugging Face and OpenRouter organisations: they say who made the weights, not who serves them. */
const ORGANISATION = /^(deepseek-ai|mistralai|moonshotai|minimaxai|nvidia|z-ai)$/

export interface ParsedName {
  /** Lower-case spellings to look up: the whole name, then without each routing prefix. */
  spellings: string[]
  /** The last of them. */
  bare: string
  /** The provider that the first routing prefix names, or ''. */
  route: string
  isBedrock: boolean
}

export function parseName(sent: string, providerOf: (prefix: string) => string): ParsedName {
  const lowered = sent.toLowerCase()
  let bare = tidy(lowered)
  let route = ''
  const spellings = [bare]
  for (;;) {
    // `openai:gpt-4o` has a prefix; `mistral:7b` and `mistral:latest` have a tag.
    const prefix = /^([\w-]+)(?:\/.|:[a-z]+[-.\d])/.exec(bare)?.[1]
    if (!prefix || ORGANISATION.test(prefix)) break
    const provider = providerOf(prefix)
    if (!provider && !NEUTRAL_PREFIX.test(prefix)) break
    route ||= provider
    bare = tidy(bare.slice(prefix.length + 1))
    spellings.push(bare)
  }
  const isBedrock = BEDROCK_ARN.test(lowered) || BEDROCK_VENDOR.test(bare) || BEDROCK_REVISION.test(bare)
  return { spellings, bare, route, isBedrock }
}

function tidy(name: string): string {
  return REWRITES.reduce((soFar, [pattern, replacement]) => soFar.replace(pattern, replacement), name)
}

/** `-20250414` as `-2025-04-14`. */
export function withDashedDate(name: string): string {
  return name.replace(/[-_](20\d\d)-?(\d\d)-?(\d\d)$/, '-$1-$2-$3')
}

export function withoutDate(name: string): string {
  return name.replace(/[-_@]20\d\d-?[01]\d-?[0-3]\d$/, '')
}

/** Whether `name` is `base` followed by nothing but a snapshot's number. */
export function isSnapshotOf(name: string, base: string): boolean {
  return name.startsWith(base) && /^[-_@]\d{3,}[\d-]*$/.test(name.slice(base.length))
}

/** What libraries leave of a Bedrock id: it without the vendor, then the revision, then the date. */
export function shortBedrockNames(id: string): string[] {
  const short = id.replace(BEDROCK_VENDOR, '')
  const unrevised = short.replace(BEDROCK_REVISION, '')
  return [short, unrevised, withoutDate(unrevised)]
}

/** A catalogue id without its marks of a price list: Bedrock's two scopes are one model. */
export function readableName(id: string): string {
  return id.replace(/^(regional|global)\.|-$/g, '')
}
