import { UserError } from '../../config/errors.ts'
import type { QueryContext } from '../../queries/context.ts'
import { monthOf } from '../../queries/currency.ts'
import type { Period, PeriodRequest } from '../../queries/period.ts'
import { type PeriodEvent, readBases, readBooks } from '../close/events.ts'
import type { Basis } from './basis.ts'
import { draftMonth, draftPeriod } from './draft.ts'
import { rangeOfMonth } from './months.ts'
import { drawUp, type Statement } from './statement.ts'
import { KEPT_LABELS } from './usage.ts'
import type { View } from './view.ts'

export interface StatementRequest extends PeriodRequest {
  currency?: string | undefined
}

/** A closed month as it was closed, an open month with its adjustments, or any other period as it is metered now. */
export async function findStatement(
  context: QueryContext,
  request: StatementRequest,
  period: Period,
  view: View,
): Promise<Statement> {
  const books = await readBooks(context.db)
  // `all` may happen to be one month long, and still means all that is metered.
  const month = request.period?.trim().toLowerCase() === 'all' ? null : wholeMonth(period)
  const close = books.closes.find((event) => event.month === month)
  if (close) {
    const basis = (await readBases(context.db, [close])).get(close.month) as Basis
    refuseWhatWasNotKept(close, basis, request, view)
    return { ...(await drawUp(context, { basis, statement: close.statement }, view)), close }
  }
  const currency = request.currency ?? context.settings.billing.currency
  const basis =
    month !== null && period.timezone === context.settings.timezone
      ? await draftMonth(context, books, month, currency)
      : await draftPeriod(context, books, period, currency)
  return drawUp(context, { basis, statement: null }, view)
}

function wholeMonth({ from, to, timezone }: Period): string | null {
  const month = monthOf(from, timezone)
  const whole = rangeOfMonth(month, timezone)
  return whole.from === from && whole.to === to ? month : null
}

function refuseWhatWasNotKept({ month }: PeriodEvent, basis: Basis, request: StatementRequest, view: View): void {
  const { currency = basis.currency, tz = basis.timezone } = request
  if (currency !== basis.currency || tz !== basis.timezone) {
    throw new UserError(
      `${month} was closed in ${basis.currency} and the time zone ${basis.timezone}. ` +
        'Leave out currency and tz, or use report for another view of its cost.',
    )
  }
  const kept: readonly string[] = [...KEPT_LABELS, 'cost_centre']
  const lost = [...view.by, ...view.where.map(({ dimension }) => dimension)].find((column) => !kept.includes(column))
  if (lost) throw new UserError(`${month} is closed, and its statement has no ${lost}. It has ${kept.join(', ')}.`)
}
