import type { Range } from '../schema/calendar.ts'
import type { QueryContext } from './context.ts'
import { readDays } from './days.ts'
import { sumCost } from './sum-cost.ts'

/** The whole days between which there are steps, or `null` in an empty warehouse. */
export async function dataExtent(context: QueryContext): Promise<Range | null> {
  let days = await readDays(context.db)
  if (context.tenant !== null && days.length > 0) {
    const range = { from: days[0]?.from ?? 0, to: days.at(-1)?.to ?? 0 }
    const used = await sumCost(context, { by: ['day'], where: [], range, timezone: context.settings.timezone })
    const ownDays = new Set(used.map((row) => row.day))
    days = days.filter(({ day }) => ownDays.has(day))
  }
  const [first, last] = [days[0], days.at(-1)]
  return first && last ? { from: first.from, to: last.to } : null
}
