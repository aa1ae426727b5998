import dayjs from 'dayjs'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import type { QueryContext } from '../../queries/context.ts'
import { sumCost } from '../../queries/sum-cost.ts'
import { DAY_MS, dayOf, type Range, rangeOfDay } from '../../schema/calendar.ts'
import { displayUsd } from '../../text/money.ts'
import { type AlertSettings, type Finding, idOf } from '../finding.ts'

type Limits = Exclude<AlertSettings['daily_spend'], false>
type Dimension = Limits['by'][number]

const NORM_DAYS = 14
const MIN_NORM_DAYS = 5
const QUIET_DAYS = 7

/** The days from that of `range.from` on that had cost far more than their norm by `range.to`. */
export async function dailySpend(context: QueryContext, range: Range): Promise<Finding[]> {
  const limits = context.settings.alerts.daily_spend
  if (limits === false) return []
  const findings: Finding[] = []
  for (const by of [undefined, ...limits.by]) {
    if (context.tenant === null || by === 'tenant') findings.push(...(await spikes(context, range, limits, by)))
  }
  return findings
}

async function spikes(context: QueryContext, range: Range, limits: Limits, by?: Dimension): Promise<Finding[]> {
  const { timezone } = context.settings
  const firstDay = dayOf(range.from, timezone)
  const { from } = rangeOfDay(dayOf(range.from - (NORM_DAYS + QUIET_DAYS + 1) * DAY_MS, timezone), timezone)
  const question = { by: ['day' as const, ...(by ? [by] : [])], where: [], range: { from, to: range.to }, timezone }
  const series = new Map<string, Map<string, bigint>>()
  for (const row of await sumCost(context, question)) {
    const label = by ? row[by] : ''
    if (label === null) continue
    series.set(label, (series.get(label) ?? new Map()).set(row.day, parseUsd(row.cost_usd)))
  }

  const least = parseUsd(limits.min_usd)
  return [...series].flatMap(([label, costs]) =>
    [...costs].flatMap(([day, cost]) => {
      const norm = day < firstDay || cost < least ? undefined : exceededNorm(costs, day, limits)
      if (norm === undefined) return []
      // A lasting rise alerts on its first day, and within a week again only if it leaps again.
      const isLike = (earlier: string): boolean =>
        exceededNorm(costs, earlier, limits) !== undefined && !isFarAbove(cost, costs.get(earlier) ?? 0n, limits)
      if (daysBefore(day).slice(0, QUIET_DAYS).some(isLike)) return []
      const whose = by ? ` for ${by.replace('_', ' ')} ${label}` : ''
      return {
        id: idOf('daily_spend', by ?? '', label, day),
        rule: 'daily_spend' as const,
        at_ms: rangeOfDay(day, timezone).from,
        tenant: by === 'tenant' ? label : '',
        run: '',
        subject: label,
        summary: `Spend${whose} reached ${displayUsd(formatUsd(cost))} on ${day}; its norm is ${displayUsd(formatUsd(norm))} a day.`,
        value: formatUsd(cost),
        threshold: '',
      }
    }),
  )
}

/** The median of the days before that had any cost, if `day` is far above it. */
function exceededNorm(costs: Map<string, bigint>, day: string, limits: Limits): bigint | undefined {
  const usual = daysBefore(day).flatMap((earlier) => costs.get(earlier) || [])
  if (usual.length < MIN_NORM_DAYS) return undefined
  const norm = usual.sort((a, b) => Number(a - b))[usual.length >> 1] as bigint
  return isFarAbove(costs.get(day) ?? 0n, norm, limits) ? norm : undefined
}

function isFarAbove(cost: bigint, norm: bigint, { factor, min_usd }: Limits): boolean {
  return cost * 1000n > norm * BigInt(Math.round(factor * 1000)) && cost - norm >= parseUsd(min_usd)
}

function daysBefore(day: string): string[] {
  const midnight = dayjs.utc(day).valueOf()
  return Array.from({ length: NORM_DAYS }, (_, back) => dayOf(midnight - (back + 1) * DAY_MS, 'UTC'))
}
