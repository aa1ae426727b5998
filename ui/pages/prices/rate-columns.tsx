import type { ReactNode } from 'react'
import { displayShortCount } from '../../../text/words.ts'
import type { Answer, api } from '../../kit/api.ts'
import { displayDay, titleOf } from '../../kit/format.ts'
import type { Column } from '../../kit/table.tsx'

export type RateCard = Answer<typeof api.prices.lookup.$get>['prices'][number]
type Unit = keyof RateCard['rates']

const USUAL: Unit[] = ['input', 'cache_read', 'cache_write', 'output']

/** A rate is shown whole: $0.3125 is not $0.313. */
const rates = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 12 })

function displayRate(rate: string): string {
  return rates.format(rate as Intl.StringNumericLiteral)
}

/** "batch, above 200K tokens, from 1 Sept 2026" */
export function termsOf({ tier, context_above, valid_from }: RateCard): string {
  return [
    tier,
    context_above > 0 && `above ${displayShortCount(context_above)} tokens`,
    valid_from && `from ${displayDay(valid_from)}`,
  ]
    .filter(Boolean)
    .join(', ')
}

/** A column for each of the four usual rates. With `all`, one for every rate on the cards; else those are in the CSV. */
export function rateColumns<Row>(
  rows: readonly Row[],
  cardOf: (row: Row) => RateCard | null,
  all: boolean,
): Column<Row>[] {
  const units = new Set([...USUAL, ...rows.flatMap((row) => Object.keys(cardOf(row)?.rates ?? {}) as Unit[])])
  const cell = (card: RateCard | null, unit: Unit): ReactNode => {
    const [rate, listed] = [card?.rates[unit], card?.list_rates[unit]]
    if (rate === undefined) return <span className="muted">–</span>
    if (listed === undefined || listed === rate) return displayRate(rate)
    return <abbr title={`The list price is ${displayRate(listed)}`}>{displayRate(rate)}</abbr>
  }
  return [...units].map((unit) => ({
    key: `${unit}_rate_usd`,
    header: titleOf(unit),
    numeric: true,
    width: Math.max(88, 44 + 6 * unit.length),
    csvOnly: !all && !USUAL.includes(unit) && unit !== 'tool_call',
    value: (row) => cardOf(row)?.rates[unit],
    cell: (row) => cell(cardOf(row), unit),
  }))
}
