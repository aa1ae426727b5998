import type { JsonLine, Preview } from '../../billing/formats/json.ts'
import { displayAmount } from '../../text/money.ts'
import { displayCount, plural, UNATTRIBUTED } from '../../text/words.ts'
import { unpricedNote } from './cost-notes.ts'
import { fields, figure, table, words } from './table.ts'
import { aside, heading } from './terminal.ts'

/** A statement's first lines, its total and how it was drawn up. */
export function statementBlocks(preview: Preview): (string | false)[] {
  const { period, status, currency, total, by, lines, line_count, notes, unpriced_calls } = preview
  const rows = lines.map((line) => ({
    labels: [...by.map((name) => line[name] ?? (name === 'tenant' ? UNATTRIBUTED : '')), purposeOf(line)],
    calls: displayCount(line.calls),
    amount: line.amount,
  }))
  type Row = (typeof rows)[number]
  const columns = [
    ...[...by, 'For'].map((name, index) => words<Row>(name, ({ labels }) => labels[index] ?? '')),
    figure<Row>('Calls', ({ calls }) => calls),
    figure<Row>('Amount', ({ amount }) => displayAmount(amount, currency)),
  ]
  return [
    `${heading('Statement')}  ${aside(`${period} (${status})`)}`,
    table(columns, rows, [{ labels: ['Total'], calls: '', amount: total }]),
    lines.length !== line_count && aside(`These are the first ${plural(lines.length, 'line')}; --format csv has all.`),
    fields(notes.map(({ topic, text }) => [topic, text])),
    unpricedNote(unpriced_calls),
  ]
}

function purposeOf({ kind, month }: JsonLine): string {
  return `${kind} ${month}`
}
