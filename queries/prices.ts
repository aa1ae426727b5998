import type { Catalogue } from '../pricing/catalogue.ts'
import { describePrice } from '../pricing/describe.ts'
import { formatUsd, parseUsd } from '../pricing/money.ts'
import type { Price, Rates } from '../pricing/types.ts'
import { DAY_MS, isoTime } from '../schema/calendar.ts'
import type { Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import type { Filter } from './filters.ts'
import type { Period } from './period.ts'
import { streamCost } from './sum-cost.ts'

export interface CatalogueFacts {
  /** 'bundled', or the file or URL that it came from. */
  source: string
  published_on: string
  age_days: number
  models: number
}

export interface RateCardFacts {
  /** The `price_id` of the steps that were priced with it. */
  id: string
  source: Price['source']
  tier: string
  context_above: number
  valid_from: string | null
  rates: Rates
  list_rates: Rates
}

/** The calls of one model at one price, or of one paid tool. */
export interface PriceInUse {
  kind: 'model' | 'tool'
  name: string | null
  provider: string | null
  status: 'priced' | 'reported' | 'unknown_model' | 'no_usage'
  price: RateCardFacts | null
  calls: number
  cost_usd: Usd
}

export interface PriceList {
  from: string
  to: string
  timezone: string
  catalogue: CatalogueFacts
  unpriced_calls: number
  rows: PriceInUse[]
}

export interface PriceLookup {
  catalogue: CatalogueFacts
  model: string
  provider: string | null
  tier: string
  at: string
  prices: RateCardFacts[]
  reasons: string[]
}

export function catalogueFacts({ source, publishedOn, providers }: Catalogue, now: number): CatalogueFacts {
  return {
    source,
    published_on: publishedOn,
    age_days: Math.max(0, Math.floor((now - Date.parse(publishedOn)) / DAY_MS)),
    models: providers.reduce((count, { models }) => count + models.length, 0),
  }
}

/** The rate cards that some rows were priced with, by id. */
export async function readPriceCards(
  { db }: QueryContext,
  rows: readonly { price_id?: string | null; tool_price_id: string | null }[],
): Promise<Map<string, Price>> {
  const ids = [...new Set(rows.flatMap(({ price_id, tool_price_id }) => [price_id || [], tool_price_id || []].flat()))]
  if (ids.length === 0) return new Map()
  const cards = await db.selectFrom('price_cards').select(['id', 'card']).where('id', 'in', ids).execute()
  return new Map(cards.map(({ id, card }) => [id, JSON.parse(card)]))
}

/** The rates that a period's calls were priced with: the unpriced first, then the dearest. */
export async function pricesInUse(
  context: QueryContext,
  catalogue: Catalogue,
  { period, where }: { period: Period; where: readonly Filter[] },
): Promise<PriceList> {
  const { timezone } = period
  const by = ['model', 'provider', 'price_status', 'price_id', 'tool_price_id'] as const
  const sums = []
  for await (const row of streamCost(context, { by, where, range: period, timezone })) sums.push(row)
  const cards = await readPriceCards(context, sums)

  const used = new Map<string, PriceInUse>()
  const add = (row: Omit<PriceInUse, 'cost_usd'>, cost: bigint): void => {
    const key = JSON.stringify([row.name, row.provider, row.status, row.price?.id])
    const { calls = 0, cost_usd = '0' } = used.get(key) ?? {}
    used.set(key, { ...row, calls: calls + row.calls, cost_usd: formatUsd(parseUsd(cost_usd) + cost) })
  }
  for (const { model, provider, price_status, price_id, tool_price_id, calls, cost_usd, usage_parts } of sums) {
    const [card, tool] = [cards.get(price_id ?? ''), cards.get(tool_price_id ?? '')]
    const toolCalls = usage_parts.tool_call ?? 0
    // A step can be a model call and run a paid tool as well.
    const toolShare = (parseUsd(tool?.rates.tool_call ?? 0) * BigInt(toolCalls)) / 1000n
    const toolCost = price_status === null ? parseUsd(cost_usd) : toolShare
    if (tool)
      add(
        { kind: 'tool', name: tool.model, provider: null, status: 'priced', price: factsOf(tool), calls: toolCalls },
        toolCost,
      )
    if (price_status === null) continue
    const status = price_status as PriceInUse['status']
    add(
      { kind: 'model', name: model, provider, status, price: card ? factsOf(card) : null, calls },
      parseUsd(cost_usd) - toolCost,
    )
  }
  const unpriced = ({ status, calls }: PriceInUse): number =>
    status === 'unknown_model' || status === 'no_usage' ? calls : 0
  const rows = [...used.values()].sort((a, b) => unpriced(b) - unpriced(a) || Number(b.cost_usd) - Number(a.cost_usd))
  return {
    from: isoTime(period.from),
    to: isoTime(period.to),
    timezone,
    catalogue: catalogueFacts(catalogue, context.now),
    unpriced_calls: rows.reduce((sum, row) => sum + unpriced(row), 0),
    rows,
  }
}

/** The rates that a call with this spelling would get, and why. */
export function lookUpPrice(
  { settings, now }: QueryContext,
  catalogue: Catalogue,
  { model, provider = '', tier = '', at = now }: { model: string; provider?: string; tier?: string; at?: number },
): PriceLookup {
  const found = describePrice(
    catalogue,
    settings,
    { requestModel: model, responseModel: '', provider, host: '' },
    at,
    tier,
  )
  return {
    catalogue: catalogueFacts(catalogue, now),
    ...found,
    provider: found.provider || null,
    at: isoTime(at),
    prices: found.prices.map(factsOf),
  }
}

function factsOf({ id, source, tier, contextAbove, validFrom, rates, listRates }: Price): RateCardFacts {
  return { id, source, tier, context_above: contextAbove, valid_from: validFrom || null, rates, list_rates: listRates }
}
