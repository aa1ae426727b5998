import { html as markup } from 'hono/html'
import { UNATTRIBUTED } from '../../text/words.ts'
import type { Account, Line } from '../statement/account.ts'
import { fixed } from '../statement/rounding.ts'
import type { Statement } from '../statement/statement.ts'
import { addAmounts } from '../statement/sums.ts'
import { DEFAULT_GROUPING } from '../statement/view.ts'
import { CHARGES, descriptionOf, grouped, headingOf, TOKEN_COUNTS } from './columns.ts'
import { batches, type Format } from './format.ts'
import { notesOf, periodTitle } from './notes.ts'

export const STYLE = `
@page { size: A4; margin: 16mm 14mm }
body { margin: 0; color: #18181b; background: #fff; font: 13px/1.45 system-ui, sans-serif }
section { max-width: 920px; margin: 48px auto; padding: 0 20px }
section + section { break-before: page }
header { display: flex; justify-content: space-between; align-items: end; gap: 32px; margin-bottom: 28px }
h1 { margin: 4px 0 0; font-size: 24px; line-height: 1.2; overflow-wrap: anywhere }
p { margin: 0; color: #52525b }
.due { flex: none; text-align: right }
.due strong { display: block; margin-top: 4px; font-size: 24px; line-height: 1.2 }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 7px 0 7px 14px; border-bottom: 1px solid #e4e4e7; text-align: right; vertical-align: top; white-space: nowrap }
th:first-child, td:first-child { width: 40%; padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere }
thead th { border-color: #18181b; vertical-align: bottom; font-weight: 600 }
tr { break-inside: avoid }
td:last-child, .total > * { font-weight: 600 }
.total > * { border-top: 1px solid #18181b; border-bottom: 0 }
small { display: block; color: #52525b; font-size: 0.85em; font-weight: 400 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 20px; margin-top: 32px; font-size: 0.9em; break-inside: avoid }
dt { font-weight: 600 }
dd { margin: 0; color: #52525b; overflow-wrap: anywhere }
@media print { body { font-size: 10.5px } section { max-width: none; margin: 0; padding: 0 } }
`

/** A page for each tenant, to print and hand over. It never shows our cost. */
export const html: Format = {
  extension: 'html',
  contentType: 'text/html; charset=utf-8',
  prices: 'unused',
  grouping: (chosen) => ['tenant', ...(chosen ?? DEFAULT_GROUPING)],
  *write(statement) {
    const { basis, accounts } = statement
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    yield `<title>Statement ${periodTitle(basis)}</title>\n<style>${STYLE}</style>\n<main>\n`
    for (const account of accounts) yield* pageOf(statement, account)
    if (accounts.length === 0) yield `<section>${headerOf(statement, 'No usage', 0n)}${notes(statement)}</section>\n`
    yield '</main>\n</html>\n'
  },
}

function* pageOf(statement: Statement, account: Account): Generator<string> {
  const { currency } = statement.basis
  const headings = ['Uncached input', ...CHARGES.slice(1).map(headingOf), `Amount, ${currency}`]
  yield `<section>${headerOf(statement, account.tenant || UNATTRIBUTED, account.total)}\n<table>\n`
  yield `${markup`<thead><tr><th>Usage<small>Tokens are beneath each amount</small></th>${headings.map((heading) => markup`<th>${heading}</th>`)}</tr></thead>`}\n<tbody>\n`
  const totals = CHARGES.map(() => 0n)
  for (const lines of batches(account.lines())) {
    for (const { amounts } of lines) addAmounts(totals, amounts)
    yield lines
      .map(
        (line) => `<tr>${labelOf(statement, line)}${figures(statement, line.amounts, line.counts, line.amount)}</tr>\n`,
      )
      .join('')
  }
  yield `<tr class="total"><th>Total</th>${figures(statement, totals, account.sums.counts, account.total)}</tr>\n`
  yield `</tbody>\n</table>\n${notes(statement, account)}</section>\n`
}

function headerOf({ basis, close }: Statement, title: string, total: bigint): string {
  const kind = close ? 'Statement' : 'Draft statement'
  const due = `${grouped(fixed(total, basis.digits))} ${basis.currency}`
  return `${markup`<header><div><p>${kind} for ${periodTitle(basis)} from ${basis.issuer}</p><h1>${title}</h1></div><div class="due"><p>Total</p><strong>${due}</strong></div></header>`}`
}

function labelOf({ basis, view }: Statement, line: Line): string {
  const isCentre = (index: number): boolean => view.by[index] === 'cost_centre'
  const labels = line.labels.filter((label, index) => index > 0 && label !== '' && !isCentre(index))
  const centre = line.labels.find((_, index) => isCentre(index))
  const [title = 'Usage', ...details] = [descriptionOf(line), ...labels].filter(Boolean)
  const [calls = 0, unpriced = 0] = line.counts
  const facts = [
    ...details,
    centre,
    basis.month === null && line.part.month,
    calls !== 0 && `${grouped(calls)} ${Math.abs(calls) === 1 ? 'call' : 'calls'}`,
    unpriced > 0 && `${grouped(unpriced)} unpriced`,
  ]
  return `${markup`<td>${title}<small>${facts.filter(Boolean).join(' · ')}</small></td>`}`
}

function figures({ basis }: Statement, amounts: readonly bigint[], counts: readonly number[], total: bigint): string {
  const money = (minorUnits: bigint): string => grouped(fixed(minorUnits, basis.digits))
  const cells = amounts.map((amount, index) => {
    const tokens = counts[TOKEN_COUNTS[index] as number]
    return tokens ? `${money(amount)}<small>${grouped(tokens)}</small>` : amount === 0n ? '–' : money(amount)
  })
  return [...cells, money(total)].map((cell) => `<td>${cell}</td>`).join('')
}

function notes(statement: Statement, account?: Account): string {
  const entries = notesOf(statement, account).map(({ topic, text }) => markup`<dt>${topic}</dt><dd>${text}</dd>`)
  return `${markup`<dl>${entries}</dl>`}`
}
