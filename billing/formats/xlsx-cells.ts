import type { SheetCell, Style } from './workbook.ts'

const FONT = { name: 'Calibri', size: 11 }
const BOLD = { ...FONT, bold: true }
const HEADING: Style = {
  font: BOLD,
  fill: { type: 'pattern', pattern: 'solid', fgColor: { argb: 'FFF1F1F4' } },
  border: { bottom: { style: 'thin' } },
}

export const STYLES = {
  title: { font: { ...BOLD, size: 15 } },
  aside: { font: { ...FONT, color: { argb: 'FF52525B' } } },
  wrapped: { alignment: { wrapText: true, vertical: 'top' } },
  count: { numFmt: '#,##0' },
  decimal: { numFmt: '#,##0.00##########' },
  dollars: { numFmt: '#,##0.000000' },
} satisfies Record<string, Style>

export function amountStyle(digits: number): Style {
  return { numFmt: `#,##0${digits > 0 ? '.' : ''}${'0'.repeat(digits)}` }
}

export function asTotal({ value, style }: SheetCell): SheetCell {
  return { value, style: { ...style, font: BOLD, border: { top: { style: 'thin' } } } }
}

export function text(value: string | number | null): SheetCell {
  return { value: value || null }
}

export function number(value: string | number | null, style: Style): SheetCell {
  return { value: value === null ? null : Number(value), style }
}

export function heading(value: string, horizontal: 'left' | 'right'): SheetCell {
  return { value, style: { ...HEADING, alignment: { horizontal } } }
}

export function headings(names: readonly string[], figures: readonly string[]): SheetCell[] {
  return [...names.map((name) => heading(name, 'left')), ...figures.map((name) => heading(name, 'right'))]
}
