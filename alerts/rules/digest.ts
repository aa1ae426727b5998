import type { QueryContext } from '../../queries/context.ts'
import { explain } from '../../queries/explain/explain.ts'
import { resolvePeriod } from '../../queries/period.ts'
import { dayOf, startOf, wallClock } from '../../schema/calendar.ts'
import { type Finding, idOf } from '../finding.ts'
import { unfired } from '../store.ts'

/** From Monday 09:00. A server that was down then has until the end of Tuesday. */
const DUE_HOURS = { from: 9, to: 48 }

/** Last week's explanation, while it is due and has not been sent. */
export async function dueDigest(context: QueryContext): Promise<Finding[]> {
  const { alerts, timezone } = context.settings
  const wall = wallClock(context.now, timezone)
  const hours = wall.diff(startOf(wall, 'week'), 'hour')
  if (!alerts.digest || hours < DUE_HOURS.from || hours >= DUE_HOURS.to) return []

  const period = await resolvePeriod(context, { period: 'last-week' })
  const week = dayOf(period.from, timezone)
  const [due] = await unfired(context.db, [{ id: idOf('digest', week) }])
  if (due === undefined) return []
  const { summary, after_usd, data_days } = await explain(context, { period, by: 'business_path', where: [], limit: 1 })
  if (data_days !== undefined) return []
  const about = { tenant: '', run: '', subject: week, value: after_usd, threshold: '' }
  const text = [`The week of ${week}:`, ...summary].join('\n')
  return [{ id: due.id, rule: 'digest', at_ms: context.now, summary: text, ...about }]
}
