import dayjs from 'dayjs'
import { type Range, rangeOfDay } from '../../schema/calendar.ts'

export function addMonths(month: string, count: number): string {
  return dayjs.utc(`${month}-01`).add(count, 'month').format('YYYY-MM')
}

export function monthsBetween(first: string, last: string): string[] {
  const months: string[] = []
  for (let month = first; month <= last; month = addMonths(month, 1)) months.push(month)
  return months
}

export function rangeOfMonth(month: string, timezone: string): Range {
  const startOf = (name: string): number => rangeOfDay(`${name}-01`, timezone).from
  return { from: startOf(month), to: startOf(addMonths(month, 1)) }
}
