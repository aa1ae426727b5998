import { LRUCache } from 'lru-cache'
import { UserError } from '../../../config/errors.ts'
import { quote } from '../../../ingest/formats/json-values.ts'
import { divideRounded, parseUsd } from '../../../pricing/money.ts'
import { DAY_MS, dayOf } from '../../../schema/calendar.ts'
import type { Item } from '../formats/format.ts'
import { columnKey } from './columns.ts'
import { DOLLARS, notDollars, refuseForeign } from './currency.ts'
import { DATE_ORDERS, type DateOrder, dateReadings } from './dates.ts'
import { Ambiguity, Notation } from './notation.ts'
import { DECIMAL_MARKS, type DecimalMark, numberReadings } from './numbers.ts'
import { Row } from './row.ts'
import type { Cells, Table } from './table.ts'

export interface ReadingOptions {
  dates?: DateOrder | undefined
  decimal?: DecimalMark | undefined
}

export interface Line extends Item {
  place: string
  /** Epoch milliseconds. */
  at: number
  /** Picodollars, or `null` for a day on which the bill says that nothing was used. */
  amount: bigint | null
}

const TOTAL = /(^|\s)((grand |sub-?)?totals?|sum|summe|gesamt|合计|总计|小计)(:|\s|$)/i
const LARGEST_AMOUNT = 1e12
/** Rows that wait for a later one to show how the file writes its dates and numbers. */
const MAX_WAITING_ROWS = 50_000

/** Turns a table's rows into lines, leaving out totals and notes. */
export class LineReader {
  readonly #table: Table
  readonly #dates: Notation<DateOrder>
  readonly #decimal: Notation<DecimalMark>
  readonly #dateColumn: string
  readonly #amountColumns: string[]
  readonly #knownDates = new LRUCache<string, ReturnType<typeof dateReadings>>({ max: 5000, memoMethod: dateReadings })
  #total = 0n

  constructor(table: Table, options: ReadingOptions) {
    const { columns, format, title } = table
    const present = (names: string[]): string[] => names.filter((name) => columns.has(name))
    this.#table = table
    this.#dates = new Notation(DATE_ORDERS, '--dates', options.dates)
    this.#decimal = new Notation(DECIMAL_MARKS, '--decimal', options.decimal)
    this.#dateColumn = present(format.date)[0] ?? ''
    this.#amountColumns = present(format.amount).slice(0, format.amountFallsBack ? undefined : 1)
    const heading = columns.names[columns.indexOf(this.#amountColumns[0] ?? '')] ?? ''
    refuseForeign(heading, 'The header')
    if (!heading.match(DOLLARS) && present(format.currency ?? []).length === 0) {
      refuseForeign(title.join(' '), 'The title')
    }
  }

  async *lines(): AsyncIterable<Line> {
    const waiting: Row[] = []
    for await (const cells of this.#table.rows) {
      const row = this.#rowOf(cells)
      if (row === null) continue
      try {
        const line = this.#read(row)
        if (line) yield line
      } catch (error) {
        if (!(error instanceof Ambiguity)) throw error
        if (waiting.push(row) === MAX_WAITING_ROWS) yield* this.#readAgain(waiting.splice(0))
      }
    }
    yield* this.#readAgain(waiting)
  }

  *#readAgain(waiting: Row[]): Iterable<Line> {
    for (const row of waiting) {
      if (this.#table.favoursPoint && row.text(...this.#amountColumns).includes('.')) {
        this.#decimal.settle('point', row.place)
      }
      const line = this.#read(row)
      if (line) yield line
    }
  }

  /** `null` for a row that is not part of the bill. */
  #rowOf({ cells, place }: Cells): Row | null {
    const { columns, format } = this.#table
    const row = new Row(columns, cells, place, this.#decimal)
    if (format.isRelevant?.(row) === false) return null
    const date = row.text(this.#dateColumn)
    const amount = row.text(...this.#amountColumns)
    const labels = date === '' ? cells.map(String) : [date, row.text(...format.model)]
    if (labels.some((label) => TOTAL.test(label))) return null
    if (!/\p{N}/u.test(amount) && (!/^\p{N}/u.test(date) || cells.length === 1) && !this.#isDate(date)) {
      // An empty row, a note, a row of units or the header again.
      if (columnKey(date) !== columnKey(this.#dateColumn)) refuseForeign(amount, place)
      return null
    }
    if (cells.length > columns.names.length && cells.slice(columns.names.length).join('').trim() !== '') {
      throw new UserError(`${place} has more values than the header has columns. Quote values that hold the separator.`)
    }
    return row
  }

  #read(row: Row): Line | null {
    const { format } = this.#table
    // Even a row whose date must wait can show the decimal mark.
    this.#settleDecimal(row)
    const hasDate = row.cell(this.#dateColumn) !== ''
    const at = hasDate ? this.#time(row, this.#dateColumn) : null
    const amount = this.#amount(row)
    if (at === null) {
      if (amount === this.#total && row.text(...format.model) === '') return null
      throw new UserError(`${row.place} has an amount but no date. Fill in the date, or remove the row.`)
    }
    const currency = row.text(...(format.currency ?? []))
    if (columnKey(currency.replace(DOLLARS, '')) !== '') throw notDollars(currency, row.place)
    const item = format.itemOf(row)
    if (format.end && item.kind !== 'fee' && row.cell(format.end) !== '' && this.#time(row, format.end) > at + DAY_MS) {
      throw new UserError(`${row.place} covers more than a day. Export the bill by day or by hour.`)
    }
    this.#total += amount ?? 0n
    return { ...item, place: row.place, at, amount }
  }

  #settleDecimal(row: Row): void {
    if (this.#decimal.style !== undefined) return
    try {
      this.#amount(row)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
    }
  }

  #amount(row: Row): bigint | null {
    const { format } = this.#table
    const cell = row.cell(...this.#amountColumns)
    if (cell === '') {
      if (row.text(...format.model, ...(format.currency ?? [])) === '') return null
      const column = this.#amountColumns[0] ?? format.amount.at(-1)
      throw new UserError(`${row.place} has no amount in ${column}. Fill it in, or export the bill again.`)
    }
    const where = (): string => `${row.place}: ${quote(cell)}`
    const decimal = typeof cell === 'number' ? cell : this.#decimal.choose(numberReadings(cell), where, String)
    if (decimal === null || Math.abs(Number(decimal)) >= LARGEST_AMOUNT) {
      refuseForeign(String(cell), row.place)
      throw new UserError(`${where()} is not an amount. Write it like 1234.56.`)
    }
    return divideRounded(parseUsd(decimal), format.inCents ? 100n : 1n)
  }

  #isDate(text: string): boolean {
    return Object.values(this.#knownDates.memo(text)).some((reading) => reading !== null)
  }

  #time(row: Row, column: string): number {
    const { fitsDate } = this.#table.format
    const text = row.text(column)
    const where = (): string => `${row.place}: ${quote(text)}`
    const readings = this.#knownDates.memo(text)
    if (fitsDate && this.#dates.style === undefined && column === this.#dateColumn) {
      const [order, other] = DATE_ORDERS.filter((each) => fitsDate(row, readings[each] ?? 0))
      if (order && !other) this.#dates.settle(order, where())
    }
    const at = this.#dates.choose(readings, where, (epochMs) => dayOf(epochMs, 'UTC'))
    if (at === null) throw new UserError(`${where()} is not a day. Write it like 2026-09-14.`)
    return at
  }
}
