import type { ReactNode } from 'react'

export interface Column<Row> {
  /** Its name in the CSV and in the URL. */
  key: string
  header: string
  /** What is sorted and downloaded; give money as its exact decimal. A column without one is only drawn. */
  value?(row: Row): string | number | null | undefined
  /** The default is the value. */
  cell?(row: Row): ReactNode
  /** Drawn before the cell and outside the row's link: a checkbox, or a tree's toggle. */
  lead?(row: Row): ReactNode
  /** Right-aligned, and sorted as numbers with the largest first. */
  numeric?: boolean
  /** In pixels. Text columns without one share what is left. */
  width?: number
  csvOnly?: boolean
}

const words = new Intl.Collator('en', { numeric: true })

/** `sort` is a column's key, after a minus for descending. Missing values come last either way. */
export function sortRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], sort: string): readonly Row[] {
  const column = columns.find(({ key }) => key === sort.replace(/^-/, ''))
  if (column?.value === undefined) return rows
  const direction = sort.startsWith('-') ? -1 : 1
  return rows
    .map((row) => ({ row, value: column.value?.(row) }))
    .sort(({ value: a }, { value: b }) => {
      if (a == null || b == null) return Number(a == null) - Number(b == null)
      return direction * (column.numeric ? Number(a) - Number(b) || 0 : words.compare(String(a), String(b)))
    })
    .map(({ row }) => row)
}
