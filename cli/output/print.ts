import { toCsv } from '../../text/csv.ts'
import { printable } from './terminal.ts'

export type Format = 'table' | 'json' | 'csv'

/** An answer in each format. JSON is always the API's own answer. */
export interface Printable {
  json: unknown
  csv(): { columns: readonly string[]; records: readonly object[] }
  /** Blocks of text; the empty ones are left out. */
  table(): (string | false | undefined)[]
}

export function print(format: Format, answer: Printable): void {
  process.stdout.write(render(format, answer))
}

function render(format: Format, answer: Printable): string {
  if (format === 'table') return `${answer.table().filter(Boolean).join('\n\n')}\n`
  const { columns, records } = format === 'csv' ? answer.csv() : { columns: [], records: [] }
  const text = format === 'csv' ? toCsv(records, columns) : `${JSON.stringify(answer.json, null, 2)}\n`
  return process.stdout.isTTY ? text.split('\n').map(printable).join('\n') : text
}
