import { sumOf } from '../../pricing/money.ts'
import { UNATTRIBUTED } from '../../text/words.ts'
import { type Account, costAndMarkup, unpricedCalls } from '../statement/account.ts'
import { fixed } from '../statement/rounding.ts'
import { linesOf, type Statement } from '../statement/statement.ts'
import { DEFAULT_GROUPING } from '../statement/view.ts'
import { columnsOf, headingOf } from './columns.ts'
import type { Format } from './format.ts'
import { notesOf, periodTitle } from './notes.ts'
import { type Sheet, type SheetCell, writeWorkbook } from './workbook.ts'
import { amountStyle, asTotal, heading, headings, number, STYLES, text } from './xlsx-cells.ts'
import { pricesSheet, rulesSheet } from './xlsx-terms.ts'

const WIDE_COLUMNS: Record<string, number> = {
  tenant: 30,
  cost_centre: 20,
  business_path: 44,
  model: 28,
  description: 48,
}
const SUMMARY_TOPICS = ['Status', 'Filter', 'Exchange rate', 'Unpriced calls']

export const xlsx: Format = {
  extension: 'xlsx',
  contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  prices: 'listed',
  grouping: (chosen) => chosen ?? DEFAULT_GROUPING,
  write: (statement) =>
    writeWorkbook(statement.basis.issuer, [
      summarySheet(statement),
      detailSheet(statement),
      pricesSheet(statement),
      rulesSheet(statement),
    ]),
}

function summarySheet(statement: Statement): Sheet {
  const { basis, view } = statement
  const notes = notesOf(statement).filter(({ topic }) => SUMMARY_TOPICS.includes(topic))
  const ours = view.audience === null ? ['Our cost, USD', 'Markup, USD'] : []
  return {
    name: 'Summary',
    widths: [48, 20, 20, 16, 18, ...ours.map(() => 20)],
    head: [
      [{ value: `Statement for ${periodTitle(basis)} from ${basis.issuer}`, style: STYLES.title }],
      [{ value: notes.map(({ text }) => text).join(' '), style: STYLES.aside }],
      [],
      headings(['Tenant'], [`Amount, ${basis.currency}`, 'Of it, adjustments', 'Calls', 'Unpriced calls', ...ours]),
    ],
    rows: summaryRows(statement),
  }
}

function* summaryRows({ basis, view, accounts }: Statement): Generator<SheetCell[]> {
  const style = amountStyle(basis.digits)
  const money = (minorUnits: bigint): SheetCell => number(fixed(minorUnits, basis.digits), style)
  const row = (name: string, of: readonly Account[], adjustments: bigint): SheetCell[] => [
    text(name),
    money(sumOf(of.map(({ total }) => total))),
    money(adjustments),
    number(
      of.reduce((calls, { sums }) => calls + (sums.counts[0] as number), 0),
      STYLES.count,
    ),
    number(unpricedCalls(of), STYLES.count),
    ...(view.audience === null ? Object.values(costAndMarkup(of)).map((usd) => number(usd, STYLES.dollars)) : []),
  ]

  const centres = new Map<string, bigint>()
  const centreAt = view.by.indexOf('cost_centre')
  let allAdjustments = 0n
  for (const account of accounts) {
    let adjustments = 0n
    for (const { part, labels, amount } of account.lines()) {
      if (part.adjustment) adjustments += amount
      const centre = labels[centreAt] ?? ''
      centres.set(centre, (centres.get(centre) ?? 0n) + amount)
    }
    allAdjustments += adjustments
    if (view.by[0] === 'tenant') yield row(account.tenant || UNATTRIBUTED, [account], adjustments)
  }
  yield row('Total', accounts, allAdjustments).map(asTotal)

  const names = [...centres.keys()].filter(Boolean).sort()
  if (names.length === 0) return
  yield []
  yield headings(['Cost centre'], [`Amount, ${basis.currency}`])
  for (const name of centres.has('') ? [...names, ''] : names)
    yield [text(name || '(none)'), money(centres.get(name) ?? 0n)]
  yield [text('Total'), money(sumOf([...centres.values()]))].map(asTotal)
}

function detailSheet(statement: Statement): Sheet {
  const columns = columnsOf(statement)
  const styles = { count: STYLES.count, amount: amountStyle(statement.basis.digits), decimal: STYLES.dollars }
  function* rows(): Generator<SheetCell[]> {
    for (const line of linesOf(statement)) {
      yield columns.map(({ type, value }) => (type === 'text' ? text(value(line)) : number(value(line), styles[type])))
    }
  }
  return {
    name: 'Detail',
    widths: columns.map(({ name }) => WIDE_COLUMNS[name] ?? Math.max(14, name.length + 7)),
    head: [columns.map(({ name, type }) => heading(headingOf(name), type === 'text' ? 'left' : 'right'))],
    rows: rows(),
    filtered: true,
  }
}
