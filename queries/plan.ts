import { isTimeDimension } from '../config/dimensions.ts'
import { UserError } from '../config/errors.ts'
import type { Range } from '../schema/calendar.ts'
import { bucketOf } from '../schema/calendar.ts'
import { GRAINS, type Grain, ownGrain, ROLLUP_COLUMNS } from '../schema/grains.ts'
import type { Day } from './days.ts'
import type { Column, Filter } from './filters.ts'

export interface CostQuestion {
  by: readonly Column[]
  where: readonly Filter[]
  /** Leaves out these rows of another answer. */
  except?: { by: readonly Column[]; rows: readonly Partial<Record<Column, string | null>>[] }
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

/** The grains that hold the question's columns, if any do. */
function grainsFor(question: CostQuestion, needs: Needs): Plan['grains'] {
  const filtered = filteredColumns(question)
  const [rows, total] = [grainWith([...question.by, ...filtered], needs), grainWith(filtered, needs)]
  return rows && total ? { rows, total } : null
}

/** The rollup for each whole day that it can answer exactly, and steps for the rest. */
export function planSources(question: CostQuestion, days: readonly Day[], needs: Needs): Plan {
  const { by, where, range, timezone } = question
  const units = [...by, ...filteredColumns(question)].filter(isTimeDimension)
  const grains = grainsFor(question, needs)
  // One run can be in several rollup rows of a day, so runs add up only while no answer row gathers two of them.
  const isPinned = (column: string): boolean =>
    where.some(({ dimension, negated, values }) => dimension === column && !negated && values.length === 1)
  const exact =
    !needs.runs ||
    (grains?.rows.columns.every((column) => by.includes(column as Column) || isPinned(column)) &&
      (!needs.total || grains.total.columns.every(isPinned)))

  const plan: Plan = { grains, rolled: [], stepRanges: [] }
  let previousWasSteps = false
  for (const day of days) {
    const whole = range.from <= day.from && day.to <= range.to
    const held =
      grains !== null &&
      [grains.rows, grains.total].every(({ occasional, name }) => !occasional || day.grains.includes(name))
    const fits = held && whole && units.every((unit) => bucketOf(unit, day.from, timezone).to >= day.to)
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

function filteredColumns({ where, except }: CostQuestion): Column[] {
  return [...where.map((filter) => filter.dimension), ...(except?.by ?? [])]
}

function grainWith(columns: readonly Column[], { usageParts }: Needs): Grain | undefined {
  const labels = [...new Set(columns)].filter((column) => !isTimeDimension(column))
  const holds = (grain: Grain): boolean =>
    labels.every((label) => grain.columns.includes(label)) && (!usageParts || grain.usageParts === true)
  return [...GRAINS, ...labels.flatMap((label) => ownGrain(label) ?? [])].find(holds)
}

function expired({ day }: Day): UserError {
  const kept = ROLLUP_COLUMNS.filter((column) => !/price|fees/.test(column)).join(', ')
  return new UserError(
    `The spans of ${day} have expired and only its daily totals remain. Ask for later days, or for whole days ` +
      `in the warehouse's time zone by ${kept}.`,
  )
}
