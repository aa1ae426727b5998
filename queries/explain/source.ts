import { type RawBuilder, sql } from 'kysely'
import type { Range } from '../../schema/calendar.ts'
import { instant, within } from '../../schema/kysely.ts'
import { COST_PARTS } from '../../schema/measures.ts'
import type { Selected } from '../../schema/sums.ts'
import type { QueryContext } from '../context.ts'
import type { CostSql } from '../cost-sql.ts'
import { currentOn, type Day } from '../days.ts'
import { type Column, type Filter, filtersSql, withinReach } from '../filters.ts'
import type { Period } from '../period.ts'
import { type Needs, type Plan, planSources } from '../plan.ts'

/** Of a row that is aliased `source`, in the rollup or in steps. */
export const COST: RawBuilder<string> = sql`${sql.join(
  COST_PARTS.map((part) => sql.ref(`source.${part}`)),
  sql` + `,
)}`

/**
 * The rows behind an explanation. Planning a statement costs more than reading a rollup, so each question is
 * one statement over both periods, and all share one reading of the days.
 */
export class Source {
  readonly context: QueryContext
  readonly period: Period
  readonly where: readonly Filter[]
  readonly days: readonly Day[]
  /** Whether a row is of the later period. */
  readonly isAfter: Selected

  constructor(context: QueryContext, period: Period, where: readonly Filter[], days: readonly Day[]) {
    this.context = context
    this.period = period
    this.where = withinReach(context, where)
    this.days = days
    this.isAfter = sql`source.start_time >= ${instant(period.from)}`.as('is_after')
  }

  /** Where these columns are read from; for both periods, unless given a range. */
  plan(by: readonly Column[], needs: Needs = {}, only?: Range): Plan {
    const { where, period } = this
    const plans = (only ? [only] : [period.previous, period]).map((range) => {
      const touching = this.days.filter(({ from, to }) => to > range.from && from < range.to)
      return planSources({ by, where, range, timezone: period.timezone }, touching, needs)
    })
    return {
      grains: plans[0]?.grains ?? null,
      rolled: plans.flatMap(({ rolled }) => rolled),
      stepRanges: plans.flatMap(({ stepRanges }) => stepRanges),
    }
  }

  steps({ stepRanges }: Plan): CostSql[] {
    return stepRanges.length === 0 ? [] : [this.#filtered('billed_steps').where(within(stepRanges))]
  }

  rollup({ grains, rolled }: Plan): CostSql[] {
    if (grains === null || rolled.length === 0) return []
    return [this.#filtered('daily_rollup').where('source.grain', '=', grains.rows.name).where(currentOn(rolled))]
  }

  /** The same columns from each part of a plan, as one table that is aliased `part`; `null` when it has none. */
  union(parts: CostSql[]): CostSql | null {
    if (parts.length === 0) return null
    return this.context.db.selectFrom(parts.reduce((all, part) => all.unionAll(part)).as('part')) as unknown as CostSql
  }

  rows(plan: Plan, columns: readonly Selected[]): CostSql | null {
    return this.union([...this.steps(plan), ...this.rollup(plan)].map((part) => part.select(columns)))
  }

  #filtered(table: 'billed_steps' | 'daily_rollup'): CostSql {
    const rows = this.context.db.selectFrom(`${table} as source`)
    return (rows as unknown as CostSql).where(filtersSql(this.where, this.period.timezone))
  }
}

export function columnsOf(names: readonly string[]): Selected[] {
  return names.map((name) => sql.ref(`source.${name}`).as(name))
}

export function sumsOf(names: readonly string[]): Selected[] {
  return names.map((name) => sql`sum(${sql.ref(`part.${name}`)})`.as(name))
}
