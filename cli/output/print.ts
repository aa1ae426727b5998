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
  if (format === 'table') printBlocks(answer.table())
  else printData(format === 'csv' ? csvOf(answer) : `${JSON.stringify(answer.json, null, 2)}\n`)
}

export function printBlocks(blocks: ReturnType<Printable['table']>): void {
  process.stdout.write(`${blocks.filter(Boolean).join('\n\n')}\n`)
}

function csvOf(answer: Printable): string {
  const { columns, records } = answer.csv()
  return toCsv(records, columns)
}

function printData(text: string): void {
  process.stdout.write(process.stdout.isTTY ? text.split('\n').map(printable).join('\n') : text)
}
