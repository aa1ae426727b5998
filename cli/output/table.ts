import colors from 'picocolors'
import stringWidth from 'string-width'
import { printable } from './terminal.ts'

export interface TableColumn<Row> {
  title: string
  cell(row: Row): string
  /** Text is aligned left, and figures right. */
  figures?: boolean
  style?(padded: string, row: Row): string
}

export function words<Row>(title: string, cell: (row: Row) => string): TableColumn<Row> {
  return { title, cell }
}

export function figure<Row>(title: string, cell: (row: Row) => string): TableColumn<Row> {
  return { title, cell, figures: true }
}

/** Aligned by display width, so that CJK text lines up. `footer` rows go under a rule. */
export function table<Row>(
  columns: readonly TableColumn<Row>[],
  rows: readonly Row[],
  footer: readonly Row[] = [],
): string {
  const all = [...rows, ...footer]
  const printed = columns.map((column) => {
    const texts = [column.title, ...all.map((row) => column.cell(row))].map(printable)
    const widths = texts.map((text) => stringWidth(text))
    const width = widths.reduce((widest, each) => Math.max(widest, each))
    const cells = texts.map((text, index) => {
      const padding = ' '.repeat(width - (widths[index] as number))
      const padded = column.figures ? padding + text : text + padding
      return index === 0 || column.style === undefined ? padded : column.style(padded, all[index - 1] as Row)
    })
    return { cells, width }
  })
  const line = (index: number): string =>
    printed
      .map(({ cells }) => cells[index])
      .join('  ')
      .trimEnd()
  const rule = colors.dim(printed.map(({ width }) => '─'.repeat(width)).join('  '))
  return [
    colors.bold(line(0)),
    rule,
    ...rows.map((_, index) => line(1 + index)),
    ...(footer.length > 0 && rows.length > 0 ? [rule] : []),
    ...footer.map((_, index) => colors.bold(line(1 + rows.length + index))),
  ].join('\n')
}

/** Names and values, one pair a line. */
export function fields(pairs: readonly (readonly [name: string, value: string])[]): string {
  const width = Math.max(...pairs.map(([name]) => name.length))
  return pairs.map(([name, value]) => `${colors.dim(name.padEnd(width))}  ${printable(value)}`).join('\n')
}
