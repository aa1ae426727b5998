import dayjs from 'dayjs'
import { type SqlBool, sql } from 'kysely'
import { DAY_MS, dayOf, type Range, rangeOfDay } from '../../schema/calendar.ts'
import type { Dimension } from '../../schema/dimensions.ts'
import type { QueryContext } from '../context.ts'
import { costSql } from '../cost-sql.ts'
import { readDays } from '../days.ts'
import type { Filter } from '../filters.ts'
import type { Period } from '../period.ts'
import { LINE_LABELS } from './lines.ts'
import type { Move } from './movers.ts'
import { findShift } from './onset.ts'
import type { Timing } from './types.ts'

/** Days before the earlier period, which show the rhythm of a week. */
const HISTORY_DAYS = 14
const MAX_DAYS = 800
/** A version is named only when it carries this much of the cost from then on. */
const VERSION_SHARE = 0.2
const VERSIONS = ['agent_version', 'prompt_version'] as const

export const NO_TIMING: Timing = {
  since: null,
  until: null,
  ongoing: null,
  new_agent_version: null,
  new_prompt_version: null,
}

interface DailyCost extends Record<(typeof VERSIONS)[number], string> {
  dimension: Dimension
  value: string
  day: string
  cost: number
}

/** The whole days to look at, and where each period starts among them. */
interface Calendar {
  range: Range
  days: string[]
  previousStart: number
  periodStart: number
}

/** When each of the moves began, and with which version. */
export async function timeMoves(
  context: QueryContext,
  period: Period,
  where: readonly Filter[],
  moves: readonly Move[],
): Promise<Map<Move, Timing>> {
  if (moves.length === 0) return new Map()
  const calendar = await calendarOf(context, period)
  // One query for the labels that share a small rollup, and one for each other dimension.
  const groupOf = ({ dimension }: Move): string => (hasVersions(dimension) ? '' : dimension)
  const groups = [...new Set(moves.map(groupOf))].map((group) => moves.filter((move) => groupOf(move) === group))
  const scope = { where, range: calendar.range, timezone: period.timezone }
  const rows = (await Promise.all(groups.map((group) => dailyCosts(context, scope, group)))).flat()
  return new Map(
    moves.map((move) => {
      const own = rows.filter(({ dimension, value }) => dimension === move.dimension && value === move.value)
      return [move, timingOf(move, own, calendar)]
    }),
  )
}

function hasVersions(dimension: Dimension): boolean {
  return (LINE_LABELS as readonly Dimension[]).includes(dimension)
}

async function calendarOf(context: QueryContext, { from, to, previous, timezone }: Period): Promise<Calendar> {
  const wanted = rangeOfDay(dayOf(previous.from - HISTORY_DAYS * DAY_MS, timezone), timezone).from
  const held = await readDays(context.db, { from: wanted, to })
  // Expired days cannot answer every question, and the history is not worth failing for.
  const usable = held.slice(held.findLastIndex((day) => day.state === 'frozen' && day.from < previous.from) + 1)
  const end = Math.min(to, usable.at(-1)?.to ?? to)
  const range = { from: Math.max(wanted, usable[0]?.from ?? wanted, end - MAX_DAYS * DAY_MS), to: end }

  const first = dayjs.utc(dayOf(range.from, timezone))
  const indexOf = (epochMs: number): number => dayjs.utc(dayOf(epochMs, timezone)).diff(first, 'day')
  const length = Math.max(0, indexOf(from < context.now ? Math.min(end, context.now) : end))
  const days = Array.from({ length }, (_, index) => first.add(index, 'day').format('YYYY-MM-DD'))
  return { range, days, previousStart: indexOf(previous.from), periodStart: indexOf(from) }
}

async function dailyCosts(
  context: QueryContext,
  scope: { where: readonly Filter[]; range: Range; timezone: string },
  moves: readonly Move[],
): Promise<DailyCost[]> {
  const dimensions = [...new Set(moves.map(({ dimension }) => dimension))]
  const [first] = dimensions as [Dimension]
  const versioned = hasVersions(first)
  const narrowed = versioned ? [] : [{ dimension: first, values: moves.map(({ value }) => value) }]
  const by = ['day' as const, ...dimensions, ...(versioned ? VERSIONS : [])]
  const costs = await costSql(context, { ...scope, by, where: [...scope.where, ...narrowed] }, {})
  if (costs === null) return []
  const labels = dimensions.map((dimension, index) => sql`(${dimension}, toString(${sql.ref(`d${index + 1}`)}))`)
  const label = sql`arrayJoin([${sql.join(labels)}])`
  const rows = await context.db
    .selectFrom(costs.as('costs'))
    .select([sql`${label}.1`.as('dimension'), sql`${label}.2`.as('value'), sql`d0`.as('day')])
    .select(VERSIONS.map((name) => (versioned ? sql.ref(`d${by.lastIndexOf(name)}`) : sql`''`).as(name)))
    .select(sql`toFloat64(sum(cost_usd))`.as('cost'))
    .where(sql<SqlBool>`${label} IN (${sql.join(moves.map(({ dimension, value }) => sql`(${dimension}, ${value})`))})`)
    .groupBy(sql`ALL`)
    .orderBy(sql`day`)
    .execute()
  return rows as DailyCost[]
}

function timingOf(move: Move, rows: DailyCost[], calendar: Calendar): Timing {
  const spent = rows.filter(({ cost }) => cost > 0)
  const stretch = stretchOf(move, spent, calendar)
  if (stretch === null) return NO_TIMING
  const { since, until } = stretch
  // Whatever is new comes with versions that are new too.
  const [agent = null, prompt = null] =
    move.before === 0n ? [] : VERSIONS.map((name) => newVersion(spent, name, since, until))
  return { since, until, ongoing: until === null, new_agent_version: agent, new_prompt_version: prompt }
}

function stretchOf(
  move: Move,
  spent: DailyCost[],
  { days, previousStart, periodStart }: Calendar,
): { since: string; until: string | null } | null {
  const byDay = new Map<string, number>()
  for (const { day, cost } of spent) byDay.set(day, (byDay.get(day) ?? 0) + cost)
  const costs = days.map((day) => byDay.get(day) ?? 0)
  const [first, last] = [spent[0]?.day, spent.at(-1)?.day]
  if (first === undefined || last === undefined) return null
  if (move.after === 0n) return { since: dayjs.utc(last).add(1, 'day').format('YYYY-MM-DD'), until: null }

  const rose = move.after > move.before
  const shift = findShift(costs, ({ start, end, rise }) =>
    rise === rose ? start >= previousStart && end > periodStart : end > previousStart && end < days.length,
  )
  if (move.before === 0n && costs.slice(0, Math.max(0, periodStart)).every((cost) => cost === 0)) {
    return {
      since: first,
      until: shift !== null && shift.end < days.length && last <= (days[shift.end - 1] as string) ? last : null,
    }
  }
  if (shift === null) return null
  // The cost also falls when a rise ends, and the other way round.
  if (shift.rise !== rose) return { since: days[shift.end] as string, until: null }
  return {
    since: days[shift.start] as string,
    until: shift.end === days.length ? null : (days[shift.end - 1] as string),
  }
}

/** A release late in a day shows in the next day's cost, so a day either way counts. */
function newVersion(
  spent: DailyCost[],
  name: (typeof VERSIONS)[number],
  since: string,
  until: string | null,
): string | null {
  const during = spent.filter(({ day }) => day >= since && day <= (until ?? day))
  const costOf = (rows: DailyCost[]): number => rows.reduce((sum, { cost }) => sum + cost, 0)
  const firstDays = new Map(spent.toReversed().map((row) => [row[name], row.day]))
  const [best] = [...firstDays]
    .filter(
      ([version, day]) =>
        version !== '' && day !== spent[0]?.day && Math.abs(dayjs.utc(day).diff(dayjs.utc(since), 'day')) <= 1,
    )
    .map(([version]) => ({ version, cost: costOf(during.filter((row) => row[name] === version)) }))
    .sort((a, b) => b.cost - a.cost)
  return best !== undefined && best.cost > VERSION_SHARE * costOf(during) ? best.version : null
}
