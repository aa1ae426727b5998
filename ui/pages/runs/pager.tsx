import { ChevronLeft, ChevronRight } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { displayCount, plural } from '../../../text/words.ts'
import { Button } from '../../kit/controls.tsx'
import type { Column } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'

export const PAGE_ROWS = 25
/** The most rows that the API gives at once, and so that a CSV file holds. */
export const MOST_ROWS = '100000'

/** Where the page in view starts. A new question, such as another sort, goes back to the first page. */
export function useOffset(question: object): string {
  const { params, update } = useUrlState()
  const asked = JSON.stringify(question)
  const last = useRef(asked)
  useEffect(() => {
    if (last.current !== asked) update({ offset: undefined }, { replace: true })
    last.current = asked
  }, [asked, update])
  return String(last.current === asked ? offsetIn(params) : 0)
}

function offsetIn(params: URLSearchParams): number {
  return Math.max(0, Math.floor(Number(params.get('offset')) || 0))
}

/** Sorting only the page in view would mislead, so a column that the server cannot sort by is just drawn and saved. */
export function sortedOnlyBy<Row>(keys: readonly string[], columns: readonly Column<Row>[]): Column<Row>[] {
  return columns.flatMap((column) => {
    if (column.csvOnly || keys.includes(column.key)) return [column]
    const { value, ...drawn } = column
    return [
      {
        cell: (row: Row) => <span title={String(value?.(row))}>{value?.(row)}</span>,
        ...drawn,
        key: `${column.key} drawn`,
      },
      { ...column, csvOnly: true },
    ]
  })
}

/** A table's footer, for rows that the server pages. */
export function Pager({ total, noun }: { total: number; noun: string }): ReactNode {
  const { params, update } = useUrlState()
  const offset = offsetIn(params)
  const go = (to: number): void => update({ offset: to > 0 ? String(to) : undefined })
  if (total <= PAGE_ROWS && offset === 0) return plural(total, noun)
  const last = Math.min(total, offset + PAGE_ROWS)
  return (
    <>
      <span className="number">
        {displayCount(offset + 1)}–{displayCount(last)} of {plural(total, noun)}
      </span>
      <Button
        variant="ghost"
        icon={ChevronLeft}
        aria-label="Previous page"
        disabled={offset === 0}
        onClick={() => go(offset - PAGE_ROWS)}
      />
      <Button
        variant="ghost"
        icon={ChevronRight}
        aria-label="Next page"
        disabled={last === total}
        onClick={() => go(last)}
      />
      {total > Number(MOST_ROWS) && <span>The CSV file holds the first {displayCount(Number(MOST_ROWS))}.</span>}
    </>
  )
}
