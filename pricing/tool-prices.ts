import Big from 'big.js'
import { LRUCache } from 'lru-cache'
import type { Settings } from '../config/settings.ts'
import { compileGlob } from './glob.ts'
import { byStart, narrowness, startOfRule } from './own-rates.ts'
import { chargeAt, createRateCard, type RateCard } from './rate-card.ts'
import { STANDARD_TIER } from './tiers.ts'
import type { PriceBook } from './types.ts'
import type { Usage } from './usage.ts'

const NO_TOKENS: Usage = { input: 0, cache_read: 0, cache_write: 0, output: 0, parts: null }

export function createToolCharger(tools: Settings['tools']): PriceBook['chargeTool'] {
  if (tools.length === 0) return () => null
  const prices = tools
    .toSorted((a, b) => narrowness(a.name) - narrowness(b.name) || byStart(a, b))
    .map((tool) => ({ fits: compileGlob(tool.name), start: startOfRule(tool), card: cardOf(tool) }))
  const byName = new LRUCache<string, typeof prices>({
    max: 10_000,
    memoMethod: (name) => prices.filter(({ fits }) => fits(name.toLowerCase())),
  })
  return (name, at, calls) => {
    const price = byName.memo(name).findLast(({ start }) => start <= at)
    return price ? chargeAt(price.card, NO_TOKENS, calls) : null
  }
}

function cardOf({ name, per_call, from = '' }: Settings['tools'][number]): RateCard {
  const rates = { tool_call: new Big(per_call).times(1000).toFixed() }
  return createRateCard({
    model: name,
    provider: '',
    tier: STANDARD_TIER,
    contextAbove: 0,
    validFrom: from,
    source: 'settings',
    rates,
    listRates: rates,
  })
}
