import { messageOf, UserError } from '../../../config/errors.ts'
import { unknownFormat } from '../formats/index.ts'
import { MAX_DOCUMENT_BYTES, tooLarge } from '../limits.ts'
import type { Cell } from './row.ts'
import { findHeader, type Table } from './table.ts'

const ZIP_ENTRY = 'PK\x01\x02'
const UNPACKED_SIZE_AT = 24

/** The one sheet of an xlsx workbook that holds a bill. */
export async function workbookTable(bytes: Buffer): Promise<Table> {
  if (unpackedSize(bytes) > MAX_DOCUMENT_BYTES) {
    throw tooLarge('The unpacked workbook', MAX_DOCUMENT_BYTES, 'Give the bill as CSV.')
  }
  const { default: readWorkbook } = await import('read-excel-file/node')
  const sheets = await readWorkbook(bytes).catch((error: unknown) => {
    throw new UserError(`This zip file is not a workbook (${messageOf(error)}). Unpack it, or give the bill as CSV.`)
  })
  const tables = sheets.flatMap(({ sheet, data }) => {
    const all = data.map((cells) => cells.map(cellOf))
    const header = findHeader(all)
    if (header === undefined) return []
    const rows = all.map((cells, index) => ({ cells, place: `Row ${index + 1}` })).slice(header.title.length + 1)
    return { ...header, sheet, rows, favoursPoint: false }
  })
  const [table, another] = tables
  if (table === undefined) throw unknownFormat()
  if (another === undefined) return table
  throw new UserError(`The sheets "${table.sheet}" and "${another.sheet}" both look like bills. Save each on its own.`)
}

/** As the zip's directory declares it. The library has no limit of its own. */
function unpackedSize(zip: Buffer): number {
  let size = 0
  for (let at = zip.indexOf(ZIP_ENTRY); at >= 0; at = zip.indexOf(ZIP_ENTRY, at + 1)) {
    if (at + UNPACKED_SIZE_AT + 4 <= zip.length) size += zip.readUInt32LE(at + UNPACKED_SIZE_AT)
  }
  return size
}

function cellOf(value: unknown): Cell {
  if (typeof value === 'number') return value
  return value instanceof Date ? value.getTime() : String(value ?? '')
}
