import './table.css'
import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { type MouseEvent, type ReactNode, useMemo, useRef } from 'react'
import { Link } from 'wouter'
import { navigate } from 'wouter/use-browser-location'
import { displayCount, plural } from '../../text/words.ts'
import { DownloadButton } from './controls.tsx'
import { saveCsv } from './download.ts'
import { type Column, sortRows } from './table-columns.ts'
import { useUrlParam } from './url-state.ts'

export type { Column }

const ROW_HEIGHT = 40
const NUMBER_WIDTH = 104
const LEAST_TEXT_WIDTH = 200
/** Longer tables scroll within themselves, and draw only the rows in view, each one line high. */
const ROWS_DRAWN_WHOLE = 50

interface TableProps<Row> {
  /** Names the table and its CSV file. */
  name: string
  rows: readonly Row[]
  columns: readonly Column<Row>[]
  rowKey(row: Row): string
  /** Such as `-cost_usd`. The default keeps the rows' order. */
  defaultSort?: string
  /** The query parameter that holds the sort; a second table on a page needs its own. */
  sortParam?: string
  /** Makes the first cell a link, and the whole row clickable. */
  href?(row: Row): string | undefined
  /** Chooses and orders the sorted rows for display, as a tree does. */
  arrange?(sorted: readonly Row[]): readonly Row[]
  /** What to download, when `rows` is not all of it. */
  allRows?(): Promise<readonly Row[]>
  /** Saves the file instead, when there are more rows than a browser should hold. */
  download?(): Promise<void>
  /** Replaces the count of rows. */
  footer?: ReactNode
}

/** A sortable table that downloads as CSV. Put it in a flush `Card`. */
export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { name, rows, columns, rowKey, href, arrange, allRows } = props
  const [sort, setSort] = useUrlParam(props.sortParam ?? 'sort', props.defaultSort ?? '')
  const sorted = useMemo(() => sortRows(rows, columns, sort), [rows, columns, sort])
  const save = async (): Promise<void> => {
    const saved = columns.filter(({ value }) => value !== undefined)
    const records = (allRows ? sortRows(await allRows(), columns, sort) : sorted).map((row) =>
      Object.fromEntries(saved.map(({ key, value }) => [key, value?.(row)])),
    )
    const keys = saved.map(({ key }) => key)
    await saveCsv(name.toLowerCase().replaceAll(' ', '-'), records, keys)
  }
  const shown = columns.filter(({ csvOnly }) => !csvOnly)
  return (
    <div>
      <Scroller name={name} rows={arrange?.(sorted) ?? sorted} columns={shown} rowKey={rowKey} href={href}>
        {shown.map((column) => (
          <Heading key={column.key} column={column} sort={sort} onSort={setSort} />
        ))}
      </Scroller>
      <div className="table-footer">
        <div className="row muted">{props.footer ?? plural(rows.length, 'row')}</div>
        <DownloadButton variant="ghost" save={props.download ?? save} aria-label={`Download CSV: ${name}`}>
          Download CSV
        </DownloadButton>
      </div>
    </div>
  )
}

function widthOf<Row>({ width, numeric }: Column<Row>): number | undefined {
  return width ?? (numeric ? NUMBER_WIDTH : undefined)
}

function Heading<Row>(props: { column: Column<Row>; sort: string; onSort(sort: string): void }): ReactNode {
  const { column, sort, onSort } = props
  const width = widthOf(column)
  const [ascending, descending] = [column.key, `-${column.key}`]
  const [first, second] = column.numeric ? [descending, ascending] : [ascending, descending]
  return (
    <th
      scope="col"
      className={column.numeric ? 'numeric' : undefined}
      style={{ width: width && `calc(${width}px + var(--edge))` }}
      aria-sort={sort === ascending ? 'ascending' : sort === descending ? 'descending' : undefined}
    >
      {column.value ? (
        <button type="button" onClick={() => onSort(sort === first ? second : first)}>
          {column.header}
          {sort === ascending && <ArrowUp />}
          {sort === descending && <ArrowDown />}
        </button>
      ) : (
        column.header
      )}
    </th>
  )
}

type ScrollerProps<Row> = Pick<TableProps<Row>, 'name' | 'rows' | 'columns' | 'rowKey' | 'href'> & {
  children: ReactNode
}

/** Apart from `Table`, so that scrolling does not sort again. */
function Scroller<Row>({ name, rows, columns, rowKey, href, children }: ScrollerProps<Row>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const long = rows.length > ROWS_DRAWN_WHOLE
  const inView = useVirtualizer({
    enabled: long,
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  }).getVirtualItems()
  const [start, end] = long ? [inView[0]?.index ?? 0, (inView.at(-1)?.index ?? 0) + 1] : [0, rows.length]
  const minWidth = columns.reduce((sum, column) => sum + (widthOf(column) ?? LEAST_TEXT_WIDTH), 0)
  const spacer = (count: number): ReactNode => count > 0 && <tr aria-hidden style={{ height: count * ROW_HEIGHT }} />
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div ref={scroller} className={long ? 'table-scroller long' : 'table-scroller'} tabIndex={0}>
      <table className="table" aria-label={name} aria-rowcount={rows.length + 1} style={{ minWidth }}>
        <thead>
          <tr aria-rowindex={1}>{children}</tr>
        </thead>
        <tbody>
          {spacer(start)}
          {rows.slice(start, end).map((row, offset) => (
            <TableRow key={rowKey(row)} row={row} index={start + offset} columns={columns} href={href?.(row)} />
          ))}
          {spacer(rows.length - end)}
        </tbody>
      </table>
    </div>
  )
}

function TableRow<Row>(props: {
  row: Row
  index: number
  columns: readonly Column<Row>[]
  href: string | undefined
}): ReactNode {
  const { row, index, columns, href } = props
  const follow = (event: MouseEvent): void => {
    const isOwn = (event.target as Element).closest('a, button, input, label') !== null
    if (href && !isOwn && getSelection()?.isCollapsed !== false) navigate(href)
  }
  return (
    <tr aria-rowindex={index + 2} className={href && 'linked'} style={{ height: ROW_HEIGHT }} onClick={follow}>
      {columns.map((column, position) => {
        const plain = column.cell ? column.cell(row) : plainCell(column.value?.(row))
        const content = href && position === 0 ? <Link href={href}>{plain}</Link> : plain
        return (
          <td key={column.key} className={column.numeric ? 'numeric' : undefined}>
            {column.lead ? (
              <div className="table-lead">
                {column.lead(row)}
                {content}
              </div>
            ) : (
              content
            )}
          </td>
        )
      })}
    </tr>
  )
}

function plainCell(value: string | number | null | undefined): ReactNode {
  if (value == null) return <span className="muted">–</span>
  return typeof value === 'number' ? displayCount(value) : <span title={value}>{value}</span>
}
