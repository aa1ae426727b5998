import { pipeline } from 'node:stream'
import { CsvError, type Options, parse } from 'csv-parse'
import { parse as parseWhole } from 'csv-parse/sync'
import { UserError } from '../../../config/errors.ts'
import { unknownFormat } from '../formats/index.ts'
import { MAX_ROW_BYTES } from '../limits.ts'
import { type Cells, findHeader, HEADER_ROWS, type Table } from './table.ts'

const SEPARATORS = [',', ';', '\t', '|']

const OPTIONS = {
  bom: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
  max_record_size: MAX_ROW_BYTES,
} satisfies Options

/** The separator is the one under which a row near the top is a known header. `chunks` includes `head`. */
export function csvTable(head: Buffer, chunks: AsyncIterable<Uint8Array>): Table {
  for (const delimiter of SEPARATORS) {
    const header = findHeader(
      parseWhole(head, { ...OPTIONS, delimiter, to: HEADER_ROWS, skip_records_with_error: true }),
    )
    if (header) {
      const rows = rowsOf(chunks, { ...OPTIONS, delimiter, from: header.title.length + 2 })
      return { ...header, rows, favoursPoint: delimiter === ',' }
    }
  }
  throw unknownFormat()
}

async function* rowsOf(chunks: AsyncIterable<Uint8Array>, options: Options): AsyncIterable<Cells> {
  const records = pipeline(chunks, parse({ ...options, info: true }), () => {})
  try {
    for await (const { record, info } of records) {
      yield { cells: record, place: `Line ${info.lines}` }
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    throw new UserError(`The CSV is cut off or damaged (${error.message}). Export it again.`)
  }
}
