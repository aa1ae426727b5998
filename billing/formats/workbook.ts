import type { Writable } from 'node:stream'
import type ExcelJS from 'exceljs'
import { Zip, ZipDeflate } from 'fflate'
import { batches } from './format.ts'

export type Style = Partial<ExcelJS.Style>
export type SheetCell = { value: string | number | null; style?: Style | undefined }

export interface Sheet {
  name: string
  /** In characters. */
  widths: number[]
  /** The rows that stay in view; the last of them heads the columns. */
  head: SheetCell[][]
  rows: Iterable<SheetCell[]>
  filtered?: boolean
}

const MAX_ROWS = 1_048_576
/** In the process's own zone, which is how a zip entry's date is read back. */
const ZIP_DATE = new Date(2000, 0, 1)
const DOCUMENT_DATE = new Date('2000-01-01T00:00:00Z')
/** What XML cannot hold, and the text that a reader would take for an escape of it. */
const UNWRITABLE = /[^\P{Cc}\t\n]|[\ufffe\uffff]|_(?=x[0-9a-f]{4}_)/giu
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', "'": '&apos;', '"': '&quot;' }
/** Of exceljs's `ValueType`. */
const TYPES = { none: 0, number: 2, text: 3 }

/** Streams a workbook, the same bytes each time. A sheet that overflows goes on in another. */
export async function* writeWorkbook(author: string, sheets: readonly Sheet[]): AsyncGenerator<Uint8Array> {
  const { stream } = (await import('exceljs')).default
  const archive = new Archive()
  class Workbook extends stream.xlsx.WorkbookWriter {
    get zip(): Archive {
      return archive
    }
    set zip(_: Archive) {}
  }
  const options = { useStyles: true, created: DOCUMENT_DATE, creator: cellText(author), lastModifiedBy: 'spanledger' }
  const workbook = new Workbook(options)

  for (const sheet of sheets) {
    let [page, pages, rowCount] = [addSheet(workbook, sheet, sheet.name), 1, sheet.head.length]
    for (const rows of batches(sheet.rows)) {
      for (const row of rows) {
        if (rowCount++ === MAX_ROWS) {
          page.commit()
          page = addSheet(workbook, sheet, `${sheet.name} ${++pages}`)
          rowCount = sheet.head.length + 1
        }
        writeRow(workbook, page, rowCount, row)
      }
      yield Buffer.concat(archive.written.splice(0))
    }
    page.commit()
  }
  await workbook.commit()
  yield* archive.written
}

function addSheet(workbook: ExcelJS.Workbook, { widths, head, filtered }: Sheet, name: string): ExcelJS.Worksheet {
  const page = workbook.addWorksheet(name, {
    views: [{ state: 'frozen', ySplit: head.length }],
    pageSetup: { orientation: 'landscape', paperSize: 9, fitToPage: true, fitToWidth: 1, fitToHeight: 0 },
  })
  page.columns = widths.map((width) => ({ width }))
  if (filtered)
    page.autoFilter = { from: { row: head.length, column: 1 }, to: { row: head.length, column: widths.length } }
  for (const row of head) addRow(page, filtered ? row.map(clearOfButton) : row)
  return page
}

/** A filter's button covers the right end of its heading. */
function clearOfButton({ value, style }: SheetCell): SheetCell {
  const isRight = style?.alignment?.horizontal === 'right'
  return { value, style: isRight ? { ...style, alignment: { horizontal: 'right', indent: 2 } } : style }
}

function addRow(page: ExcelJS.Worksheet, cells: readonly SheetCell[]): void {
  const row = page.addRow(cells.map(({ value }) => (typeof value === 'string' ? cellText(value) : value)))
  for (const [index, { style }] of cells.entries()) row.getCell(index + 1).style = style ?? PLAIN
  row.commit()
}

/** The XML that `addRow` comes to, without exceljs's objects for each cell. It must follow a row that exceljs wrote. */
function writeRow(workbook: object, page: object, number: number, cells: readonly SheetCell[]): void {
  if (cells.every(({ value }) => value === null)) return
  const { styles } = workbook as { styles: { addStyleModel(style: Style, type: number): number } }
  let xml = `<row r="${number}" spans="1:${cells.length}" x14ac:dyDescent="0.25">`
  for (const [index, { value, style = PLAIN }] of cells.entries()) {
    const isText = typeof value === 'string'
    const id = styles.addStyleModel(style, value === null ? TYPES.none : isText ? TYPES.text : TYPES.number)
    const start = `<c r="${columnName(index)}${number}"${id ? ` s="${id}"` : ''}`
    if (value === null) xml += id ? `${start}/>` : ''
    else xml += isText ? `${start} t="str"><v>${xmlText(value)}</v></c>` : `${start}><v>${value}</v></c>`
  }
  ;(page as { stream: Writable }).stream.write(`${xml}</row>`)
}

function columnName(index: number): string {
  return (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26))
}

function xmlText(text: string): string {
  return cellText(text).replace(/[<>&'"]/g, (character) => ENTITIES[character] as string)
}

// exceljs remembers a style by its identity, and works out each new object anew.
const PLAIN: Style = {}

function cellText(text: string): string {
  return text.replace(UNWRITABLE, (character) => `_x${character.charCodeAt(0).toString(16).padStart(4, '0')}_`)
}

type SheetStream = { pipe(to: { write(chunk: Uint8Array, done: () => void): void; end(): void }): void }

/**
 * Stands in for exceljs's archiver, which stamps entries with the time, buffers without bound, and compresses with
 * Node's zlib, whose output differs between releases.
 */
class Archive {
  readonly written: Uint8Array[] = []
  readonly #zip = new Zip((error, chunk) => {
    if (error) throw error
    this.written.push(chunk)
  })
  #destination: Writable | undefined

  append(source: string | SheetStream, { name }: { name: string }): void {
    const entry = Object.assign(new ZipDeflate(name.replace(/^\//, ''), { level: 2 }), { mtime: ZIP_DATE })
    this.#zip.add(entry)
    if (typeof source === 'string') {
      entry.push(Buffer.from(source), true)
    } else {
      source.pipe({
        write(chunk, done) {
          entry.push(chunk)
          done()
        },
        end: () => entry.push(new Uint8Array(), true),
      })
    }
  }

  pipe(destination: Writable): void {
    this.#destination = destination
  }

  on(): void {}

  /** exceljs waits for its own stream to finish. */
  finalize(): void {
    this.#zip.end()
    this.#destination?.end()
  }
}
