import { asPlainText } from '../../text/csv.ts'
import { linesOf } from '../statement/statement.ts'
import { DEFAULT_GROUPING } from '../statement/view.ts'
import { type Cell, columnsOf } from './columns.ts'
import { batches, type Format } from './format.ts'
import { periodName } from './notes.ts'

const NEEDS_QUOTES = /[",\r\n;\t]/

/** As `toCsv` writes a cell. Its library takes longer over a line than all the rest of an export does. */
export function csvField(cell: Cell | undefined): string {
  if (typeof cell !== 'string') return String(cell ?? '')
  const text = asPlainText(cell)
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** Lines only, so that any column can be summed. Without the byte order mark, Excel misreads non-ASCII names. */
export const csv: Format = {
  extension: 'csv',
  contentType: 'text/csv; charset=utf-8',
  prices: 'unused',
  grouping: (chosen) => chosen ?? DEFAULT_GROUPING,
  *write(statement) {
    const columns = columnsOf(statement)
    const period = periodName(statement.basis)
    yield `\ufeffperiod,${columns.map(({ name }) => csvField(name)).join()}\n`
    for (const lines of batches(linesOf(statement))) {
      let text = ''
      for (const line of lines) {
        text += period
        for (const { type, value } of columns) text += `,${type === 'text' ? csvField(value(line)) : value(line)}`
        text += '\n'
      }
      yield text
    }
  },
}
