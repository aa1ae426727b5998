import { parseUsd } from '../../pricing/money.ts'
import type { Usage } from '../../pricing/usage.ts'
import { ABSENT, hasTokens, toUsage } from './counts.ts'
import type { Facts } from './facts.ts'
import { remainderOf } from './provider-api.ts'
import { boundedName, memoize, textOf } from './values.ts'

export function usageOf(facts: Facts, isCall: boolean): Usage | null {
  const { counts } = facts
  if (facts.operation === 'embeddings' && counts.input === ABSENT) counts.input = counts.total
  if (!isCall && !hasTokens(counts)) return null
  if (counts.total > counts.input + counts.output) facts.remainder = remainderOf(facts)
  return toUsage(counts, facts)
}

/** Made up by the AI SDK, LangChain, the OpenAI Agents SDK and LiteLLM when they have none from the provider. */
const INVENTED_ID = /^(ai(txt|obj)-|(lc_)?run-|__fake_id__|chatcmpl-[\da-f]{8}-[\da-f]{4}-|None$)/

export function responseIdOf({ responseId }: Facts): string {
  return INVENTED_ID.test(responseId) ? '' : boundedName(responseId)
}

/** Only the host name: the rest of a URL can hold credentials. */
const hostName = memoize((endpoint) => {
  const url = endpoint.includes('://') ? endpoint : `https://${endpoint}`
  return URL.canParse(url) ? boundedName(new URL(url).hostname) : ''
})

export function hostOf({ endpoint }: Facts): string {
  return endpoint === null ? '' : hostName(textOf(endpoint))
}

const MAX_COST_USD = 1_000_000

/** A cost that is not a plausible amount counts as not reported: the tokens still stand. */
export function reportedCostOf({ cost }: Facts): bigint {
  if (cost === null) return 0n
  const text = textOf(cost).trim()
  const dollars = text.length <= 64 && /^\d*\.?\d+(e[+-]?\d+)?$/i.test(text) ? Number(text) : 0
  return dollars > 0 && dollars < MAX_COST_USD ? parseUsd(text) : 0n
}
