import type { PeriodAnswer } from '../../queries/runs/answer.ts'
import { displayPeriod, plural } from '../../text/words.ts'
import { noDataNote } from './cost-notes.ts'
import { type Format, type Printable, print } from './print.ts'
import type { TableColumn } from './table.ts'
import { aside, heading, note, warning } from './terminal.ts'

export function words<Row>(title: string, cell: (row: Row) => string): TableColumn<Row> {
  return { title, cell }
}

export function figure<Row>(title: string, cell: (row: Row) => string): TableColumn<Row> {
  return { title, cell, figures: true }
}

/** Prints an answer about a period under its title; or, when it is empty, where the data is. */
export function printPeriod(format: Format, title: string, answer: PeriodAnswer, parts: Omit<Printable, 'json'>): void {
  const { timezone, data_days, expired_days } = answer
  const expired = expired_days > 0 && `Left out: ${plural(expired_days, 'day')} whose spans have expired.`
  print(format, {
    json: answer,
    csv: parts.csv,
    table: () => [
      `${heading(title)}  ${aside(`${displayPeriod(answer, timezone)} (${timezone})`)}`,
      ...(data_days === undefined ? parts.table() : [noDataNote(data_days)]),
      expired && warning(expired),
    ],
  })
  if (format !== 'table' && data_days !== undefined) note(noDataNote(data_days))
}
