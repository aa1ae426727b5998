import { buffer } from 'node:stream/consumers'
import { UserError } from '../../../config/errors.ts'
import { gunzip } from '../../../ingest/formats/gunzip.ts'
import { isGzip, peek } from '../../../ingest/formats/peek.ts'
import { MAX_CSV_BYTES, MAX_DOCUMENT_BYTES, tooLarge } from '../limits.ts'
import { csvTable } from './csv.ts'
import { jsonTable } from './json.ts'
import type { Table } from './table.ts'
import { workbookTable } from './workbook.ts'

type Bytes = AsyncIterable<Uint8Array>

/** Room for a title and the header of a cost and usage report with a column for every tag. */
const HEAD_BYTES = 128 * 1024

/** Tells CSV, JSON and xlsx apart by their content, with or without gzip. */
export async function openTable(bytes: Bytes): Promise<Table> {
  let content = await peek(bytes, HEAD_BYTES)
  if (isGzip(content.head)) content = await peek(unpacked(content.chunks), HEAD_BYTES)
  const { head, chunks } = content
  const start = head.toString('utf8', 0, 1024).trimStart()
  const whole = (): Promise<Buffer> => buffer(limited(chunks, MAX_DOCUMENT_BYTES))
  if (head.length === 0) throw new UserError('The file is empty. Export the bill again.')
  if (/^(%PDF|PAR1)/.test(start)) throw new UserError('PDF and Parquet cannot be read. Export the costs as CSV.')
  if (start.startsWith('PK\x03\x04')) return workbookTable(await whole())
  if (/^(\{|\[\s*\{)/.test(start)) return jsonTable(await whole())
  return csvTable(head.subarray(0, HEAD_BYTES), limited(chunks, MAX_CSV_BYTES))
}

/** Part of a bill would be a wrong bill, so damage fails the whole file. */
async function* unpacked(chunks: Bytes): Bytes {
  let damage = ''
  yield* gunzip(chunks, (cause) => {
    damage = cause
  })
  if (damage) throw new UserError(`Nothing was loaded: ${damage}. Download the file again.`)
}

async function* limited(chunks: Bytes, limit: number): Bytes {
  let size = 0
  for await (const chunk of chunks) {
    size += chunk.length
    if (size > limit) throw tooLarge('The file', limit, 'Export fewer days at a time.')
    yield chunk
  }
}
