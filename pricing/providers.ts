import { LRUCache } from 'lru-cache'
import type { Provider } from './catalogue-schema.ts'
import { compileMatch } from './matcher.ts'

/** Libraries that put their own name where the provider's belongs. */
const FRAMEWORK =
  /^(strands|lang(chain|graph|fuse|smith)|litellm|llama.?index|mastra|genkit|crewai|autogen|pydantic|haystack|dspy|agno|semantic.?kernel|vercel|gcp\.vertex\.agent|google.?adk|unknown|_?other$)/

/** Billers and local servers that the catalogue lacks. A maker's list price says nothing about theirs. */
const UNLISTED =
  /(?:^|[^a-z])(ollama|vllm|lm.?studio|llama.?cpp|sglang|sagemaker|deepinfra|snowflake|sambanova|nebius|hyperbolic|replicate|hugging.?face|watsonx|nvidia|oci|dashscope|siliconflow)(?![a-z])/

/** In order: a cloud's name comes before that of the maker whose API it serves. */
const NAMES: [RegExp, string][] = [
  [/openrouter/, 'openrouter'],
  [/azure|^az\.ai|foundry/, 'azure'],
  [/bedrock|^aws|^amazon/, 'aws'],
  [/vertex|^gcp|google|gemini/, 'google'],
]

/** Hosts that the catalogue's URL patterns miss, or know only with a path. */
const HOSTS: [RegExp, string][] = [
  [/(^|\.)bedrock[a-z-]*\..*(amazonaws\.com|api\.aws)$/, 'aws'],
  [/\.(openai|cognitiveservices|ai)\.azure\.(com|us)$/, 'azure'],
  [/(^|\.)openrouter\.ai$/, 'openrouter'],
  [/\.api\.openai\.com$/, 'openai'],
  [/^api\.together\.ai$/, 'together'],
  [/^api\.cloudflare\.com$/, 'cloudflare'],
  [/\.(databricks\.com|azuredatabricks\.net)$/, 'databricks'],
  [/\.snowflakecomputing\.com$/, 'snowflake'],
]

/** Each answer is a provider's id, or '' when the text does not tell who bills. */
interface ProviderNames {
  ofName(sent: string): string
  ofHost(sent: string): string
  /** Whose models are named like this one. */
  ofModel(name: string): string
}

export function isFramework(sent: string): boolean {
  return FRAMEWORK.test(sent.toLowerCase())
}

export function createProviderNames(providers: Provider[]): ProviderNames {
  const bySquashedId = new Map(providers.map(({ id }) => [squash(id), id]))
  const urls = providers.map(({ id, api_pattern }) => ({ id, pattern: new RegExp(`^(?:${api_pattern})`) }))
  const byRule = (rule: 'provider_match' | 'model_match'): ((text: string) => string | undefined) => {
    const tests = providers.flatMap(({ id, [rule]: match }) => (match ? { id, test: compileMatch(match) } : []))
    return (text) => tests.find(({ test }) => test(text))?.id
  }
  const byProviderRule = byRule('provider_match')
  const byModelRule = byRule('model_match')

  function ofName(name: string): string | undefined {
    if (isFramework(name)) return undefined
    const unlisted = unlistedIn(name)
    if (unlisted) return bySquashedId.get(squash(name)) ?? unlisted
    // The AI SDK adds the API after a dot: `groq.chat`.
    const head = name.split('.')[0] ?? ''
    return firstMatch(NAMES, name) ?? bySquashedId.get(squash(head)) ?? byProviderRule(name)
  }

  function ofHost(host: string): string | undefined {
    const address = host.includes('://') ? host : `https://${host}`
    if (!URL.canParse(address)) return undefined
    const { hostname, pathname } = new URL(address)
    const listed = urls.find(({ pattern }) => pattern.test(`https://${hostname}${pathname}`))
    // Only a public domain names its owner; `vllm.internal` may be a proxy.
    const owner = /([^.]+)\.(?:com|ai|co|cn|xyz)$/.exec(hostname)?.[1] ?? ''
    return listed?.id ?? firstMatch(HOSTS, hostname) ?? unlistedIn(owner)
  }

  return { ofName: remembered(ofName), ofHost: remembered(ofHost), ofModel: (name) => byModelRule(name) ?? '' }
}

/** `together_ai`, `TogetherAI` and `together` are one name. */
function squash(name: string): string {
  return name.replace(/[^a-z0-9]/g, '').replace(/(?<=..)ai$/, '')
}

function unlistedIn(text: string): string | undefined {
  return UNLISTED.exec(text)?.[1]?.replace(/[^a-z]/g, '')
}

function firstMatch(table: [RegExp, string][], text: string): string | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1]
}

function remembered(find: (text: string) => string | undefined): (sent: string) => string {
  const cache = new LRUCache<string, string>({ max: 1000, memoMethod: (sent) => find(sent.trim().toLowerCase()) ?? '' })
  return (sent) => sent && cache.memo(sent.slice(0, 300))
}
