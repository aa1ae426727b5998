import { displayUsd } from '../../text/money.ts'
import { UNATTRIBUTED } from '../../text/words.ts'

const usd = { style: 'currency', currency: 'USD', maximumSignificantDigits: 3 } as const
const compactUsd = new Intl.NumberFormat('en-US', { ...usd, notation: 'compact' })
const months = new Intl.DateTimeFormat('en-GB', { timeZone: 'UTC', month: 'long', year: 'numeric' })
const days = new Intl.DateTimeFormat('en-GB', { timeZone: 'UTC', dateStyle: 'medium' })

/** For an axis: $1.2K, $40, $0.002. */
export function shortUsd(dollars: number): string {
  return dollars !== 0 && Math.abs(dollars) < 1 ? displayUsd(String(dollars)) : compactUsd.format(dollars)
}

/** +$12.30, −$0.50 */
export function signedUsd(decimal: string): string {
  return Number(decimal) > 0 ? `+${displayUsd(decimal)}` : displayUsd(decimal).replace('-', '−')
}

/** An average, for display only. `null` when there is nothing to divide by. */
export function perUnit(decimal: string, units: number): string | null {
  return units === 0 ? null : (Number(decimal) / units).toFixed(12)
}

/** A part of a whole as a fraction. */
export function shareOf(part: string | number, whole: string | number): number {
  return Number(whole) === 0 ? 0 : Number(part) / Number(whole)
}

/** "14 Sept 2026", from 2026-09-14. */
export function displayDay(day: string): string {
  return days.format(new Date(day))
}

/** "14 – 20 Sept 2026", from the first and the last day. */
export function displayDays(first: string, last: string): string {
  return days.formatRange(new Date(first), new Date(last))
}

/** "September 2026", from 2026-09. */
export function displayMonth(month: string): string {
  return months.format(new Date(month))
}

/** "Business path", from business_path. A tag keeps its own spelling. */
export function titleOf(name: string): string {
  if (name.startsWith('tag.')) return `Tag ${name.slice('tag.'.length)}`
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ')
}

export function displayLabel(value: string | null): string {
  return value ?? UNATTRIBUTED
}
