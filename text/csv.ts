import { type Options, stringify } from 'csv-stringify/sync'

const FORMULA_START = /^[=+\-@\t\r\n＝＋－＠]/
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?$/

/** Text that a spreadsheet would run gets a leading quote. csv-stringify's own guard would spoil negative amounts. */
export function asPlainText(text: string): string {
  return FORMULA_START.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text
}

export const CSV_OPTIONS = {
  cast: { string: asPlainText, boolean: String },
  quoted_match: /[\r\n;\t]/,
} satisfies Options

/** A header and a line for each record. `forExcel` adds the mark without which Excel misreads non-ASCII names. */
export function toCsv(records: readonly object[], columns: readonly string[], forExcel = false): string {
  // As arrays, because csv-stringify reads a dot in a key as a path.
  const lines = records.map((record) => columns.map((column) => (record as Record<string, unknown>)[column]))
  return stringify([columns, ...lines], { ...CSV_OPTIONS, bom: forExcel })
}
