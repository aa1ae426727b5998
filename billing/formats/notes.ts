import { dayOf, isoTime } from '../../schema/calendar.ts'
import { type Account, unpricedCalls } from '../statement/account.ts'
import { type Basis, daysOf, type Part } from '../statement/basis.ts'
import { plain } from '../statement/rounding.ts'
import type { Statement } from '../statement/statement.ts'
import { grouped } from './columns.ts'

export interface Note {
  topic: string
  text: string
}

/** `2026-09`, or else the two ends. */
export function periodName({ month, from, to }: Basis): string {
  return month ?? `${isoTime(from)}/${isoTime(to)}`
}

/** The month, or else the first and last day. */
export function periodTitle(basis: Basis): string {
  return basis.month ?? daysOf(basis).join(' to ')
}

/** The parts worth naming: the period's own, and the adjustments that have lines. */
export function partsOf({ parts, month }: Basis, accounts: readonly Account[]): Part[] {
  return parts.filter((part) => part.month === month || accounts.some((account) => account.parts.has(part)))
}

/** What a reader needs in order to check the lines. For `tenant`'s eyes, it leaves out all that is ours alone. */
export function notesOf(statement: Statement, tenant?: Account): Note[] {
  const { basis, view } = statement
  const accounts = tenant ? [tenant] : statement.accounts
  const isOurs = tenant === undefined && view.audience === null
  const parts = partsOf(basis, accounts)
  const adjusted = parts.filter(({ adjustment }) => adjustment).map(({ month }) => month)
  const unpriced = unpricedCalls(accounts)
  const filters = view.where.filter(({ dimension }) => isOurs || dimension !== 'tenant')
  const notes: [topic: string, text: string | false][] = [
    ['Period', `From ${isoTime(basis.from)} up to ${isoTime(basis.to)}, with days in ${basis.timezone}.`],
    ['Status', statusOf(statement, isOurs)],
    ...filters.map(({ dimension, negated, values }): [string, string] => [
      'Filter',
      `Only lines whose ${dimension} is ${negated ? 'not ' : ''}${values.map((value) => value || 'missing').join(' or ')}.`,
    ]),
    ...parts.map(({ month, rate }): [string, string | false] => [
      'Exchange rate',
      basis.currency !== 'USD' && `1 USD = ${rate} ${basis.currency} for usage in ${month}.`,
    ]),
    [
      'Unpriced calls',
      unpriced > 0 &&
        `${grouped(unpriced)} ${unpriced === 1 ? 'call has' : 'calls have'} no price yet: counted, but not charged.`,
    ],
    [
      'Adjustments',
      adjusted.length > 0 &&
        `Usage or prices of ${adjusted.join(', ')} changed after closing. Each adjustment is the present amount less ` +
          "all that was stated before, on that month's own terms.",
    ],
    [
      'Shared cost',
      accounts.some(({ shares }) => shares.length > 0) &&
        "Cost that names no tenant is spread over the month's tenants in proportion to their own cost.",
    ],
    ...(isOurs ? ourNotes(statement, parts) : []),
    ['Rounding', 'The total is rounded once. Lines are rounded by largest remainder, so that they add up to it.'],
  ]
  return notes.flatMap(([topic, text]) => (text === false ? [] : { topic, text }))
}

function statusOf({ basis, close }: Statement, isOurs: boolean): string {
  if (close) return isOurs ? `Closed at ${close.at} by ${close.by}.` : `Closed at ${close.at}.`
  if (basis.month !== null) return 'Open: amounts can change until the month is closed.'
  return 'Open: usage as it is metered now. Only a whole month has adjustments and can be closed.'
}

function ourNotes({ basis, spreads }: Statement, parts: readonly Part[]): [string, string | false][] {
  const usd = (picodollars: bigint): string => `${grouped(plain(picodollars, 12))} USD`
  const shared = [...spreads].filter(
    ([part, base]) => !part.adjustment && base.unattributed > 0n && base.attributed > 0n,
  )
  const untraced = basis.parts.filter(({ tracedFrom }) => tracedFrom !== undefined)
  return [
    ...shared.map(([{ month }, { unattributed, attributed }]): [string, string] => [
      'Shared cost',
      `In ${month}, ${usd(unattributed)} was spread over a base of ${usd(attributed)}.`,
    ]),
    [
      'Markups',
      parts.some(({ rules }) => rules.markups.length > 0) && 'Amounts include the markup in force on each day.',
    ],
    ...untraced.map(({ month, tracedFrom = 0, timezone }): [string, string] => [
      'Adjustments',
      `The days of ${month} before ${dayOf(tracedFrom, timezone)} expired under another time zone, so changes to them cannot be found.`,
    ]),
  ]
}
