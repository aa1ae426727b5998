import { createHash } from 'node:crypto'
import type { QueryContext } from '../../queries/context.ts'
import { findRate, missingRate, monthOf } from '../../queries/currency.ts'
import { type Day, readDays } from '../../queries/days.ts'
import type { Period } from '../../queries/period.ts'
import { dayOf, type Range, rangeOfDay } from '../../schema/calendar.ts'
import { minorDigits } from '../../text/money.ts'
import { type Books, readBases } from '../close/events.ts'
import { type Basis, FORMAT_VERSION, type Part } from './basis.ts'
import { addMonths, monthsBetween, rangeOfMonth } from './months.ts'

type Closed = ReadonlyMap<string, Basis>

/** The basis of an open month: its usage, and what has changed in the closed months straight before it. */
export async function draftMonth(context: QueryContext, books: Books, month: string, currency: string): Promise<Basis> {
  const [closed, days] = await Promise.all([readBases(context.db, books.closes), readDays(context.db)])
  const { timezone } = context.settings
  const calendar = rangeOfMonth(month, timezone)
  // A closed neighbour keeps its border, even from another time zone, so every instant is on exactly one statement.
  const range = {
    from: closed.get(addMonths(month, -1))?.to ?? calendar.from,
    to: closed.get(addMonths(month, 1))?.from ?? calendar.to,
  }
  const own: Part = { month, adjustment: false, ...range, timezone, ...termsOf(context, closed, month, currency) }
  if (own.rate === null) throw missingRate(currency, month)

  const basis = basisOf(context, books, { ...range, timezone }, currency, [own])
  basis.month = month
  basis.stated[month] = fingerprint(days, range)
  const stated = Object.assign({}, ...[...closed.values()].map((earlier) => earlier.stated))
  for (let before = addMonths(month, -1); closed.has(before); before = addMonths(before, -1)) {
    const { from, to, timezone } = closed.get(before) as Basis
    const now = fingerprint(days, { from, to })
    basis.stated[before] = now
    if (now !== '' && now === stated[before]) continue
    const part = { month: before, adjustment: true, from, to, timezone, ...termsOf(context, closed, before, currency) }
    basis.parts.splice(1, 0, { ...part, ...traceable(days, part) })
  }
  basis.prices = Object.assign({}, ...[...closed.values()].map(({ prices }) => prices))
  return basis
}

/** The basis of any other period: cost as it is metered now, each month on its own terms, with no adjustments. */
export async function draftPeriod(
  context: QueryContext,
  books: Books,
  period: Period,
  currency: string,
): Promise<Basis> {
  const [closed, days] = await Promise.all([readBases(context.db, books.closes), readDays(context.db, period)])
  const { timezone } = period
  const parts = monthsBetween(monthOf(period.from, timezone), monthOf(period.to - 1, timezone)).flatMap((month) => {
    const whole = rangeOfMonth(month, timezone)
    const range = { from: Math.max(whole.from, period.from), to: Math.min(whole.to, period.to) }
    if (within(days, range).length === 0) return []
    return { month, adjustment: false, ...range, timezone, ...termsOf(context, closed, month, currency) }
  })
  return basisOf(context, books, period, currency, parts)
}

function basisOf(
  { settings }: QueryContext,
  books: Books,
  { from, to, timezone }: Range & { timezone: string },
  currency: string,
  parts: Part[],
): Basis {
  return {
    version: FORMAT_VERSION,
    month: null,
    from,
    to,
    timezone,
    issuer: settings.billing.issuer,
    currency,
    digits: minorDigits(currency),
    parts,
    earlier: books.closes.map(({ statement }) => statement),
    stated: {},
    prices: {},
  }
}

/** A closed month keeps the rules and the rate that it was closed with. */
function termsOf(
  { settings }: QueryContext,
  closed: Closed,
  month: string,
  currency: string,
): Pick<Part, 'rate' | 'rules'> {
  const basis = closed.get(month)
  const frozen = basis?.parts[0]
  const { unattributed, cost_centres, markups } = frozen?.rules ?? settings.billing
  const rate = frozen && basis.currency === currency ? frozen.rate : findRate(settings, currency, month)
  return { rate, rules: { unattributed, cost_centres, markups } }
}

function within(days: readonly Day[], { from, to }: Range): Day[] {
  return days.filter((day) => day.to > from && day.from < to)
}

/** A day gets a new version before any of its steps changes. While one is stale there is no telling, which is ''. */
function fingerprint(days: readonly Day[], range: Range): string {
  const own = within(days, range)
  if (own.some(({ state }) => state === 'stale')) return ''
  const versions = own.map(({ day, version }) => `${day} ${version}`)
  return createHash('sha256').update(versions.join()).digest('hex')
}

/** A day that expired under another time zone is one sum, which cannot be set against the days that were stated. */
function traceable(days: readonly Day[], part: Part): Pick<Part, 'tracedFrom'> {
  const dayAt = (epochMs: number): Range => rangeOfDay(dayOf(epochMs, part.timezone), part.timezone)
  const misfit = within(days, part).findLast(
    ({ state, from, to }) => state === 'frozen' && (from < part.from || to > part.to || dayAt(from).to !== to),
  )
  if (misfit === undefined) return {}
  return { tracedFrom: Math.min(part.to, dayAt(misfit.to - 1).to) }
}
