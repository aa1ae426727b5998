import { stringify } from 'csv-stringify/sync'
import { CSV_OPTIONS } from '../../text/csv.ts'
import { linesOf } from '../statement/statement.ts'
import { DEFAULT_GROUPING } from '../statement/view.ts'
import { columnsOf } from './columns.ts'
import { batches, type Format } from './format.ts'
import { periodName } from './notes.ts'

/** Lines only, so that any column can be summed. Without the byte order mark, Excel misreads non-ASCII names. */
export const csv: Format = {
  extension: 'csv',
  contentType: 'text/csv; charset=utf-8',
  prices: 'unused',
  grouping: (chosen) => chosen ?? DEFAULT_GROUPING,
  *write(statement) {
    const columns = columnsOf(statement)
    const period = periodName(statement.basis)
    yield stringify([['period', ...columns.map(({ name }) => name)]], { ...CSV_OPTIONS, bom: true })
    for (const lines of batches(linesOf(statement))) {
      yield stringify(
        lines.map((line) => [period, ...columns.map(({ value }) => value(line))]),
        CSV_OPTIONS,
      )
    }
  },
}
