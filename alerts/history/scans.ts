import { type SqlBool, sql } from 'kysely'
import pLimit from 'p-limit'
import { VERSION } from '../../config/package.ts'
import { type Day, readDays } from '../../queries/days.ts'
import { MINUTE_MS, type Range } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import { within } from '../../schema/kysely.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { type AlertSettings, idOf } from '../finding.ts'
import { RATE_RULES } from '../rules/jump.ts'
import { type Bucket, type RateRule, type Tallies, tally } from '../rules/rates.ts'
import { findSuspects, judgeRuns, runChecks } from '../rules/runs.ts'
import { alertTables, storeRows } from '../store.ts'

/** What is kept of one pass of the rules over a day, so that the list need not read its steps again. */
export interface Scan extends Range {
  day: string
  scanned_ms: number
  /** By the hour. */
  tallies: Record<RateRule['rule'], [subject: string, buckets: Bucket[]][]>
}

interface DueDay extends Day {
  stamp: string
}

const MAX_RUNS_A_DAY = 5_000
const DAYS_PER_SCAN = 10
const oneAtATime = pLimit(1)

/** The scans of the days that touch the range, oldest first. A day that has changed is scanned again. */
export function currentScans(warehouse: Warehouse, settings: AlertSettings, range: Range): Promise<Scan[]> {
  return oneAtATime(async () => {
    const days = await readDays(warehouse.db, range)
    for (const batch of inBatches(await dueDays(warehouse.db, settings, days)))
      await scanDays(warehouse, settings, batch)
    const scans = await latestScans(warehouse.db, days)
    return days.flatMap(({ day, from, to }) => {
      const scan = scans.get(day)
      return scan ? { day, from, to, scanned_ms: scan.scanned_ms, tallies: JSON.parse(scan.tallies) } : []
    })
  })
}

/** Scans one quiet day ahead of need. */
export function scanAhead(warehouse: Warehouse, settings: AlertSettings, range: Range): Promise<void> {
  return oneAtATime(async () => {
    const quiet = (await readDays(warehouse.db, range)).filter(({ state, to }) => state === 'rolled' && to <= range.to)
    const day = (await dueDays(warehouse.db, settings, quiet)).at(-1)
    if (day) await scanDays(warehouse, settings, [day])
  })
}

async function latestScans(
  db: Database,
  days: readonly Day[],
): Promise<Map<string, { scanned_ms: number; stamp: string; tallies: string }>> {
  if (days.length === 0) return new Map()
  const scans = await alertTables(db)
    .selectFrom('alert_scans')
    .selectAll()
    .where(sql<SqlBool>`day BETWEEN ${days[0]?.day} AND ${days.at(-1)?.day}`)
    .orderBy('scanned_ms')
    .execute()
  return new Map(scans.map((scan) => [scan.day, scan]))
}

async function dueDays(db: Database, settings: AlertSettings, days: readonly Day[]): Promise<DueDay[]> {
  const [scans, writes] = await Promise.all([latestScans(db, days), lastWrites(db, days)])
  const rules = JSON.stringify([VERSION, settings.steps_per_run, settings.cost_per_run, settings.context_use])
  // A frozen day has no steps left, so its last scan stands.
  return days
    .map((day) => ({ ...day, stamp: idOf(rules, day.version, writes.get(day.day) ?? '') }))
    .filter(({ day, state, stamp }) => state !== 'frozen' && scans.get(day)?.stamp !== stamp)
}

/** A stale day changes while its pointer does not. */
async function lastWrites(db: Database, days: readonly Day[]): Promise<Map<string, string>> {
  const stale = days.filter(({ state }) => state === 'stale')
  if (stale.length === 0) return new Map()
  const rows = await db
    .selectFrom('step_rows as source')
    .select(['source.day', sql<string>`concat(max(source.version), ' ', count())`.as('written')])
    .where(within(stale))
    .groupBy('source.day')
    .execute()
  return new Map(rows.map(({ day, written }) => [day, written]))
}

/** Consecutive days share their queries. */
function inBatches(days: readonly DueDay[]): DueDay[][] {
  const batches: DueDay[][] = []
  for (const day of days) {
    const last = batches.at(-1)
    if (last && last.length < DAYS_PER_SCAN && last.at(-1)?.to === day.from) last.push(day)
    else batches.push([day])
  }
  return batches
}

async function scanDays(warehouse: Warehouse, settings: AlertSettings, days: readonly DueDay[]): Promise<void> {
  const { db } = warehouse
  const range = { from: (days[0] as Day).from, to: (days.at(-1) as Day).to }
  const scanned_ms = Date.now()
  const checks = runChecks(settings)
  const suspects = checks.length === 0 ? [] : await findSuspects(db, checks, { range, mostADay: MAX_RUNS_A_DAY })
  const findings = (await judgeRuns(db, checks, suspects)).flatMap(({ finding }) => {
    const day = days.find((each) => holds(each, finding.at_ms))
    return day ? { ...finding, day: day.day, scanned_ms } : []
  })
  const byRule: [RateRule['rule'], Tallies][] = []
  for (const rule of RATE_RULES) byRule.push([rule.rule, await tally(db, rule, range, 60 * MINUTE_MS)])
  const scans = days.map((day) => {
    const tallies = Object.fromEntries(byRule.map(([rule, all]) => [rule, partOf(all, day)]))
    return { day: day.day, scanned_ms, stamp: day.stamp, tallies: JSON.stringify(tallies) }
  })
  await storeRows(warehouse, 'alert_history', findings)
  await storeRows(warehouse, 'alert_scans', scans)
}

function partOf(tallies: Tallies, day: Range): [string, Bucket[]][] {
  return [...tallies]
    .map(([subject, buckets]): [string, Bucket[]] => [subject, buckets.filter(({ at }) => holds(day, at))])
    .filter(([, buckets]) => buckets.length > 0)
}

function holds({ from, to }: Range, at: number): boolean {
  return from <= at && at < to
}
