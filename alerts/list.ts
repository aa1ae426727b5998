import { type Selectable, type SelectQueryBuilder, type SqlBool, sql } from 'kysely'
import type { QueryContext } from '../queries/context.ts'
import type { Range } from '../schema/calendar.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { visibleBudgets } from './budgets/budget.ts'
import { type Alert, type Finding, present, type Rule } from './finding.ts'
import { normRange, pastJumps } from './history/jumps.ts'
import { currentScans, type Scan } from './history/scans.ts'
import { noneIfUnanswerable, pastCrossings } from './rules/budget.ts'
import { dailySpend } from './rules/daily-spend.ts'
import { alertTables, FINDING_COLUMNS, unfired } from './store.ts'
import { readProgress } from './webhooks/progress.ts'

export const STATUSES = ['history', 'fired', 'pending', 'delivered'] as const
/** How far back the list goes unless it is told. */
export const LISTED_DAYS = 30

type Status = (typeof STATUSES)[number]
type Listed = Finding & { status: Status }

interface AlertList {
  /** Of every rule, whichever is asked for. */
  counts: Partial<Record<Rule, number>>
  total: number
  alerts: (Alert & { status: Status })[]
  webhooks: { name: string; format: string; failure: string | null }[]
}

interface ListRequest {
  range: Range
  rule?: Rule | undefined
  limit: number
}

/** What fired, and what the rules find in the data that did not, newest first. */
export async function listAlerts(
  context: QueryContext,
  warehouse: Warehouse,
  request: ListRequest,
): Promise<AlertList> {
  const { range, rule, limit } = request
  const { alerts: settings, public_url = '' } = context.settings
  const scans = await currentScans(warehouse, settings, { from: normRange(range.from).from, to: range.to })
  const webhooks = await Promise.all(
    settings.webhooks.map(async ({ name, format }) => ({ name, format, ...(await readProgress(warehouse.db, name)) })),
  )
  const stored = context.db.selectFrom(storedFindings(context, scans, range).as('found'))
  const [derived, rows, storedCounts] = await Promise.all([
    derivedFindings(context, scans, range),
    stored
      .selectAll()
      .$if(rule !== undefined, (query) => query.where('rule', '=', rule as Rule))
      .orderBy('at_ms', 'desc')
      .orderBy('id')
      .limit(limit)
      .execute(),
    stored
      .select(['rule', sql<number>`count()`.as('count')])
      .groupBy('rule')
      .execute(),
  ])

  const counts: AlertList['counts'] = Object.fromEntries(storedCounts.map((row) => [row.rule, row.count]))
  for (const finding of derived) counts[finding.rule] = (counts[finding.rule] ?? 0) + 1
  const statusOf = ({ fired_ms, webhooks: names }: Stored): Status => {
    const owed = webhooks.filter(({ name }) => names.split(',').includes(name))
    if (owed.length === 0) return fired_ms === 0 ? 'history' : 'fired'
    return owed.every(({ through }) => through >= fired_ms) ? 'delivered' : 'pending'
  }
  const listed: Listed[] = [
    ...rows.map((row) => ({ ...row, status: statusOf(row) })),
    ...derived.filter((row) => row.rule === (rule ?? row.rule)).map((row) => ({ ...row, status: 'history' as const })),
  ]
  return {
    counts,
    total: rule ? (counts[rule] ?? 0) : Object.values(counts).reduce((sum, count) => sum + count, 0),
    alerts: listed
      .sort((a, b) => b.at_ms - a.at_ms || a.id.localeCompare(b.id))
      .slice(0, limit)
      .map((row) => ({ ...present(row, public_url), status: row.status })),
    webhooks: context.tenant === null ? webhooks.map(({ name, format, failure }) => ({ name, format, failure })) : [],
  }
}

/** `fired_ms` is 0 for history. */
type Stored = Finding & { fired_ms: number; webhooks: string }

function storedFindings(
  context: QueryContext,
  scans: readonly Scan[],
  { from, to }: Range,
): SelectQueryBuilder<object, never, Selectable<Stored>> {
  const db = alertTables(context.db)
  const wanted = sql<SqlBool>`at_ms >= ${Math.max(0, from)} AND at_ms < ${to}`
  const latest = scans.map(({ day, scanned_ms }) => sql`(${day}, ${scanned_ms})`)
  const history = db
    .selectFrom('alert_history')
    .select([...FINDING_COLUMNS, sql<number>`0`.as('fired_ms'), sql<string>`''`.as('webhooks')])
    .where(wanted)
    .where(latest.length === 0 ? sql<SqlBool>`0` : sql<SqlBool>`(day, scanned_ms) IN (${sql.join(latest)})`)
    .where('id', 'not in', db.selectFrom('alerts').select('id').where(wanted))
  return db
    .selectFrom('alerts')
    .select([...FINDING_COLUMNS, 'fired_ms', 'webhooks'])
    .where(wanted)
    .unionAll(history) as never
}

/** These follow quickly from daily sums, so they are not stored. */
async function derivedFindings(context: QueryContext, scans: readonly Scan[], range: Range): Promise<Finding[]> {
  const [first, last] = [scans[0], scans.at(-1)]
  if (!first || !last) return []
  const withData = { from: Math.max(range.from, first.from), to: Math.min(range.to, last.to) }
  const found = [
    context.tenant === null ? pastJumps(scans, context.settings.alerts, range.from) : [],
    await dailySpend(context, { from: withData.from, to: last.to }),
  ]
  for (const budget of visibleBudgets(context)) {
    found.push(await pastCrossings(context, budget, withData).catch(noneIfUnanswerable))
  }
  const inRange = found.flat().filter(({ at_ms }) => at_ms >= range.from && at_ms < range.to)
  return unfired(context.db, inRange)
}
