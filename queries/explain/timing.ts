import dayjs from 'dayjs'
import { DAY_MS, dayOf, type Range, rangeOfDay } from '../../schema/calendar.ts'
import type { Period } from '../period.ts'
import { type DailyCost, readDailyCosts, VERSIONS } from './daily-costs.ts'
import { withHour } from './hours.ts'
import type { Pair } from './lines.ts'
import type { Move } from './movers.ts'
import { beginsTheDayBefore, findShift } from './onset.ts'
import type { Source } from './source.ts'
import type { Timing } from './types.ts'

const HISTORY_DAYS = 14
const MAX_DAYS = 800
const MAX_SHIFTS = 3
/** Something new is over once it has had no cost for longer than a long weekend. */
const QUIET_DAYS = 3
/** A version is named only when it carries this much of the cost from then on. */
const VERSION_SHARE = 0.2

export const NO_TIMING: Timing = {
  since: null,
  since_hour: null,
  until: null,
  ongoing: null,
  new_agent_version: null,
  new_prompt_version: null,
}

export interface Onset {
  timing: Timing
  /** The week before the move began, and its own days. */
  around?: Pair<DailyCost[]>
}

/** The whole days to look at, and the first day of each period. */
interface Calendar {
  range: Range
  days: string[]
  previousStart: string
  periodStart: string
}

/** When each of the moves began, and with which version. No rollup has `hours`, so they take longer. */
export async function timeMoves(source: Source, moves: readonly Move[], hours: boolean): Promise<Map<Move, Onset>> {
  const calendar = calendarOf(source)
  const rows = await readDailyCosts(source, calendar.range, moves)
  const onsets = new Map<Move, Onset>()
  for (const move of moves) {
    const own = rows.filter(({ dimension, value }) => dimension === move.dimension && value === move.value)
    const onset = onsetOf(move, own, calendar)
    onsets.set(move, hours ? { ...onset, timing: await withHour(source, move, onset.timing) } : onset)
  }
  return onsets
}

/** Both periods, and the days before them that show the rhythm of a week. */
export function rangeToExplain({ to, previous, timezone }: Period): Range {
  return { from: rangeOfDay(dayOf(previous.from - HISTORY_DAYS * DAY_MS, timezone), timezone).from, to }
}

function calendarOf({ context, period, days: held }: Source): Calendar {
  const { from, to, previous, timezone } = period
  const wanted = rangeToExplain(period).from
  // Expired days cannot answer every question, and the history is not worth failing for.
  const usable = held.slice(held.findLastIndex((day) => day.state === 'frozen' && day.from < previous.from) + 1)
  const end = Math.min(to, usable.at(-1)?.to ?? to)
  const range = { from: Math.max(wanted, usable[0]?.from ?? wanted, end - MAX_DAYS * DAY_MS), to: end }

  const first = dayOf(range.from, timezone)
  const indexOf = (epochMs: number): number => dayjs.utc(dayOf(epochMs, timezone)).diff(dayjs.utc(first), 'day')
  const length = Math.max(0, indexOf(from < context.now ? Math.min(end, context.now) : end))
  const days = Array.from({ length }, (_, index) => shifted(first, index))
  return { range, days, previousStart: dayOf(previous.from, timezone), periodStart: dayOf(from, timezone) }
}

function onsetOf(move: Move, rows: DailyCost[], calendar: Calendar): Onset {
  const spent = rows.filter(({ cost }) => cost > 0)
  const stretch = stretchOf(move, spent, calendar)
  if (stretch === null) return { timing: NO_TIMING }
  const { since, until } = stretch
  const weekBefore = shifted(since, -7)
  const during = spent.filter(({ day }) => day >= since && day <= (until ?? day))
  // It may have begun at any hour of its first day.
  const whole = during.filter(({ day }) => day > since)
  const around = {
    before: spent.filter(({ day }) => day < since && day >= weekBefore),
    after: whole.length > 0 ? whole : during,
  }
  // Whatever is new comes with versions that are new too.
  const [agent = null, prompt = null] =
    move.before === 0n ? [] : VERSIONS.map((name) => newVersion(spent, during, name, since))
  return {
    timing: {
      ...NO_TIMING,
      since,
      until,
      ongoing: until === null,
      new_agent_version: agent,
      new_prompt_version: prompt,
    },
    around,
  }
}

function shifted(day: string, days: number): string {
  return dayjs.utc(day).add(days, 'day').format('YYYY-MM-DD')
}

function stretchOf(move: Move, spent: DailyCost[], calendar: Calendar): { since: string; until: string | null } | null {
  const [first, last] = [spent[0]?.day, spent.at(-1)?.day]
  if (first === undefined || last === undefined) return null
  if (move.after === 0n) return { since: shifted(last, 1), until: null }
  if (first >= calendar.periodStart)
    return { since: first, until: shifted(last, QUIET_DAYS) < (calendar.days.at(-1) ?? '') ? last : null }

  const byDay = new Map<string, number>()
  for (const { day, cost } of spent) byDay.set(day, (byDay.get(day) ?? 0) + cost)
  // Days before it first had a cost say nothing of its rhythm, unless its arrival is the move.
  let days = calendar.days.filter((day) => day >= first || day >= calendar.previousStart)
  for (let attempt = 0; attempt < MAX_SHIFTS; attempt++) {
    const costs = days.map((day) => byDay.get(day) ?? 0)
    const shift = findShift(costs)
    if (shift === null) break
    const { start, end, rise } = shift
    const isOver = end < days.length
    // The cost also falls when a rise ends, and the other way round.
    const edge = rise === move.after > move.before ? 'start' : 'end'
    const since = days[shift[edge]] ?? ''
    const until = (edge === 'start' && isOver && days[end - 1]) || null
    if (since > calendar.previousStart && (until ?? calendar.periodStart) >= calendar.periodStart) {
      return { since: beginsTheDayBefore(costs, shift, edge) ? shifted(since, -1) : since, until }
    }
    // That shift does not tell the two periods apart, but a later one may.
    days = days.slice(isOver ? end : start)
  }
  return null
}

/** A release late in a day shows in the next day's cost, so a day either way counts. */
function newVersion(
  spent: DailyCost[],
  during: DailyCost[],
  name: (typeof VERSIONS)[number],
  since: string,
): string | null {
  const costOf = (rows: DailyCost[]): number => rows.reduce((sum, { cost }) => sum + cost, 0)
  const firstDays = new Map(spent.toReversed().map((row) => [row[name], row.day]))
  const [best] = [...firstDays]
    .filter(
      ([version, day]) =>
        version !== '' && day !== spent[0]?.day && day >= shifted(since, -1) && day <= shifted(since, 1),
    )
    .map(([version]) => ({ version, cost: costOf(during.filter((row) => row[name] === version)) }))
    .sort((a, b) => b.cost - a.cost)
  return best !== undefined && best.cost > VERSION_SHARE * costOf(during) ? best.version : null
}
