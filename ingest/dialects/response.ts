import type { RawSpan } from '../formats/raw-span.ts'
import { ABSENT } from './counts.ts'
import type { Dialect } from './dialect.ts'
import type { Facts } from './facts.ts'
import { addProviderUsage } from './provider-usage.ts'
import { attribute, dig, isObject, type JsonObject, structured, textOf } from './values.ts'

const USAGE_KEYS = ['usage', 'usageMetadata', 'usage_metadata', 'tokenUsage', 'token_usage']
const USAGE_OR_ID = /[uU]sage|_tokens|"(id|responseId)"/
/** Signs of something that changes the price and that attributes tend to lack. */
const PRICED_DETAIL =
  /(?:(?:[cC]ache|thoughts|toolUse|tool_use_)\w{0,40}|(?:reasoning|audio|image|1h_input)_tokens|_requests)["']: ?[1-9]|[tT]ier["']: ?["'](?!standard|default)|_search_call|"(?:AUDIO|IMAGE)"/

/** Fills what a call's attributes lack from the provider's response. Only fixed places are read, never the completion. */
export function readResponse(facts: Facts, raw: RawSpan, response: NonNullable<Dialect['response']>): void {
  const value = attribute(raw.attributes, response.key)
  if (value === undefined) return
  const payload = isObject(value) ? value : parseIfUseful(facts, textOf(value))
  if (payload === undefined) return
  for (const body of response.bodies(payload)) {
    if (isObject(body) && readUsage(facts, body)) readEnvelope(facts, body)
  }
}

function parseIfUseful(facts: Facts, text: string): unknown {
  if (!text.startsWith('{')) return undefined
  const lacksBasics = facts.responseId === '' || facts.counts.input === ABSENT
  return (lacksBasics && USAGE_OR_ID.test(text)) || PRICED_DETAIL.test(text) ? structured(text) : undefined
}

/** False when the body's usage is not this call's. */
function readUsage(facts: Facts, body: JsonObject): boolean {
  for (const key of USAGE_KEYS) {
    const usage = body[key]
    if (!isObject(usage)) continue
    if (!addProviderUsage(facts, usage)) return false
    facts.tier ||= textOf(usage.service_tier)
  }
  return true
}

function readEnvelope(facts: Facts, body: JsonObject): void {
  facts.tier ||= textOf(body.service_tier ?? dig(body.serviceTier, 'type') ?? body.serviceTier)
  facts.responseModel ||= textOf(body.modelVersion ?? body.model_version)
  facts.finishReason ??= textOf(body.finishReason ?? dig(body, 'candidates', 0, 'finishReason')) || null
  const requestId = dig(body, '$metadata', 'requestId') ?? dig(body, 'ResponseMetadata', 'RequestId')
  // A structured completion can have an `id` too, but it is no response.
  const isResponse = 'usage' in body || 'choices' in body || 'object' in body || 'response_metadata' in body
  facts.responseId ||= textOf(requestId ?? body.responseId ?? body.response_id ?? (isResponse ? body.id : ''))
  if (body.object === 'response' && Array.isArray(body.output)) {
    facts.counts.webSearches = Math.max(facts.counts.webSearches, body.output.filter(isWebSearch).length)
    facts.counts.fileSearches = body.output.filter((item) => dig(item, 'type') === 'file_search_call').length
  }
}

/** Opening a page and finding text in it are items of the same type, but only searches carry the fee. */
function isWebSearch(item: unknown): boolean {
  return dig(item, 'type') === 'web_search_call' && (dig(item, 'action', 'type') ?? 'search') === 'search'
}
