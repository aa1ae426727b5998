import { UserError } from '../config/errors.ts'
import type { Range } from '../schema/calendar.ts'
import { isTimeDimension } from '../schema/dimensions.ts'
import { GRAINS, type Grain, ROLLUP_COLUMNS } from '../schema/grains.ts'
import type { Day } from './days.ts'
import { bucketOf, type Column, type Filter } from './filters.ts'

export interface CostQuestion {
  by: readonly Column[]
  where: readonly Filter[]
  /** Leaves out whatever matches all the filters of any one of these. */
  except?: readonly Filter[][]
  range: Range
  timezone: string
}

/** What an answer needs besides plain sums. */
export interface Needs {
  runs?: boolean
  total?: boolean
  usageParts?: boolean
}

/** Where each part of a period is read from. */
export interface Plan {
  /** The rollup rows to read for the answer's rows, and for its total. */
  grains: { rows: Grain; total: Grain } | null
  rolled: Day[]
  stepRanges: Range[]
}

/** The rollup for each whole day that it can answer exactly, and steps for the rest. */
export function planSources(
  { by, where, except = [], range, timezone }: CostQuestion,
  days: readonly Day[],
  needs: Needs,
): Plan {
  const filtered = [...where, ...except.flat()].map((filter) => filter.dimension)
  const units = [...by, ...filtered].filter(isTimeDimension)
  const [rows, total] = [grainWith([...by, ...filtered]), grainWith(filtered)]
  const grains = rows && total ? { rows, total } : null
  // One run can be in several rollup rows of a day, so runs add up only while no answer row gathers two of them.
  const isPinned = (column: Column): boolean =>
    where.some(({ dimension, negated, values }) => dimension === column && !negated && values.length === 1)
  const exact =
    !needs.runs ||
    (rows?.columns.every((column) => by.includes(column) || isPinned(column)) &&
      (!needs.total || total?.columns.every(isPinned)))

  const plan: Plan = { grains, rolled: [], stepRanges: [] }
  let previousWasSteps = false
  for (const day of days) {
    const whole = range.from <= day.from && day.to <= range.to
    const fits = grains !== null && whole && units.every((unit) => bucketOf(unit, day.from, timezone).to >= day.to)
    if (day.state === 'frozen' && !fits) throw expired(day)
    const rolled = day.state === 'frozen' || (day.state === 'rolled' && fits && exact === true)
    const [part, last] = [
      { from: Math.max(range.from, day.from), to: Math.min(range.to, day.to) },
      plan.stepRanges.at(-1),
    ]
    if (rolled) plan.rolled.push(day)
    else if (previousWasSteps && last !== undefined) last.to = part.to
    else plan.stepRanges.push(part)
    previousWasSteps = !rolled
  }
  return plan
}

function grainWith(columns: readonly Column[]): Grain | undefined {
  const labels = columns.filter((column) => !isTimeDimension(column))
  return GRAINS.find((grain) => labels.every((label) => (grain.columns as readonly Column[]).includes(label)))
}

function expired({ day }: Day): UserError {
  const kept = ROLLUP_COLUMNS.filter((column) => !/price|fees/.test(column)).join(', ')
  return new UserError(
    `The spans of ${day} have expired and only its daily totals remain. Ask for later days, or for whole days ` +
      `in the warehouse's time zone by ${kept}.`,
  )
}
