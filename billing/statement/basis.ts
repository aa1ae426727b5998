import type { Settings } from '../../config/settings.ts'
import type { Price } from '../../pricing/types.ts'
import { dayOf, type Range } from '../../schema/calendar.ts'

/**
 * A closed statement must give the same bytes for ever. A change to what any format writes therefore needs a new
 * version, and the code for the old one stays.
 */
export const FORMAT_VERSION = 1

export type Rules = Pick<Settings['billing'], 'unattributed' | 'cost_centres' | 'markups'>

/** The share of a statement that lies in one month, with the terms of that month. */
export interface Part extends Range {
  month: string
  /** It holds what has changed in a closed month, rather than the month's usage. */
  adjustment: boolean
  timezone: string
  /** How much of the statement's currency one US dollar buys; `null` is an error as soon as there is usage. */
  rate: string | null
  rules: Rules
  /** Of an adjustment: changes before this instant can no longer be found. */
  tracedFrom?: number
}

/** All that a statement is drawn from, besides its usage. Closing stores it as JSON. */
export interface Basis extends Range {
  version: number
  /** `null` for a period that is no calendar month. */
  month: string | null
  timezone: string
  issuer: string
  currency: string
  /** The decimals of the currency's minor unit. */
  digits: number
  parts: Part[]
  /** The statements that were closed before it. */
  earlier: string[]
  /** For each closed month that is now stated in full, a fingerprint of its days. */
  stated: Record<string, string>
  /** By id. An open statement holds only those of the closed months that it adjusts. */
  prices: Record<string, Price>
}

/** The first and last day of a range, both included. */
export function daysOf({ from, to, timezone }: Range & { timezone: string }): [first: string, last: string] {
  return [dayOf(from, timezone), dayOf(to - 1, timezone)]
}
