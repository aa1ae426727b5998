import type { Price } from '../pricing/types.ts'
import type { QueryContext } from './context.ts'

/** The rate cards that some rows were priced with, by id. */
export async function readPriceCards(
  { db }: QueryContext,
  rows: readonly { price_id: string | null; tool_price_id: string | null }[],
): Promise<Map<string, Price>> {
  const ids = [...new Set(rows.flatMap(({ price_id, tool_price_id }) => [price_id ?? [], tool_price_id ?? []].flat()))]
  if (ids.length === 0) return new Map()
  const cards = await db.selectFrom('price_cards').select(['id', 'card']).where('id', 'in', ids).execute()
  return new Map(cards.map(({ id, card }) => [id, JSON.parse(card)]))
}
