import Big from 'big.js'
import { MARKUP_PLACES } from '../../config/sections/billing.ts'
import { entriesOf, isFee } from '../../pricing/rates.ts'
import { plain } from '../statement/rounding.ts'
import type { PriceUse, Statement } from '../statement/statement.ts'
import { headingOf } from './columns.ts'
import { notesOf, partsOf } from './notes.ts'
import type { Sheet, SheetCell } from './workbook.ts'
import { headings, number, STYLES, text } from './xlsx-cells.ts'

/** Our rates beside the catalogue's, or for a tenant only those that it is charged. */
export function pricesSheet({ basis, view, prices }: Statement): Sheet {
  const isOurs = view.audience === null
  const rows = prices.flatMap((use) => priceRows(use, isOurs))
  const distinct = new Map(rows.map((row) => [JSON.stringify(row.map(({ value }) => value)), row]))
  const names = ['Month', 'Provider', 'Model or tool', 'Tier', 'From', 'Unit', 'Per', ...(isOurs ? ['Source'] : [])]
  const figures = isOurs ? ['Our price, USD', 'List price, USD'] : ['Price, USD', `Price, ${basis.currency}`]
  return {
    name: 'Prices',
    widths: [11, 16, 34, 12, 12, 20, 19, ...(isOurs ? [12] : []), 26, 20, 20],
    head: [headings(names, ['Prompts longer than', ...figures])],
    rows: [...distinct.keys()].sort().map((key) => distinct.get(key) as SheetCell[]),
    filtered: true,
  }
}

function priceRows({ part, price, factor }: PriceUse, isOurs: boolean): SheetCell[][] {
  const { provider, model, tier, validFrom, contextAbove, source, rates, listRates } = price
  return entriesOf(rates).map(([unit, rate]) => {
    const charged = new Big(rate).times(plain(factor, MARKUP_PLACES + 2))
    const figures = isOurs ? [rate, listRates[unit] ?? null] : [charged, charged.times(part.rate ?? 1)].map(String)
    const per = isFee(unit) ? '1,000 calls' : '1,000,000 tokens'
    return [
      ...[part.month, provider, model, tier, validFrom, headingOf(unit), per, ...(isOurs ? [source] : [])].map(text),
      number(contextAbove || null, STYLES.count),
      ...figures.map((figure) => number(figure, STYLES.decimal)),
    ]
  })
}

export function rulesSheet(statement: Statement): Sheet {
  const { basis, view, accounts, close } = statement
  const rows = notesOf(statement).map(({ topic, text }) => [topic, text])
  if (view.audience === null) {
    if (close) rows.push(['SHA-256', `${close.sha256}, of the month's CSV export with no options.`])
    const scope = ({ tenant, from }: { tenant?: string[] | undefined; from?: string | undefined }): string =>
      `for ${tenant?.join(', ') ?? 'every tenant'}${from ? `, from ${from}` : ''}`
    for (const { month, rules } of partsOf(basis, accounts)) {
      for (const markup of rules.markups) rows.push([`Markup, ${month}`, `${markup.percent}% ${scope(markup)}.`])
      for (const { name, account, business_path, ...centre } of rules.cost_centres) {
        const [booked, path] = [account ? ` (account ${account})` : '', business_path ? `, on ${business_path}` : '']
        rows.push([`Cost centre, ${month}`, `${name}${booked} ${scope(centre)}${path}.`])
      }
    }
  }
  return {
    name: 'Rules',
    widths: [24, 120],
    head: [headings(['Topic', 'Rule'], [])],
    rows: rows.map((row) => row.map((value) => ({ value, style: STYLES.wrapped }))),
  }
}
