import { groupBy } from '../../config/multimap.ts'
import { formatUsd, parseUsd, sumBy } from '../../pricing/money.ts'
import type { PriceBook } from '../../pricing/types.ts'
import type { QueryContext } from '../../queries/context.ts'
import { type PeriodRequest, resolvePeriod } from '../../queries/period.ts'
import { sumCost } from '../../queries/sum-cost.ts'
import { DAY_MS, dayOf, isoTime, type Range } from '../../schema/calendar.ts'
import type { Usd } from '../../schema/measures.ts'
import { type Cause, causesOf, steadyRatioOf } from './causes.ts'
import { countOf } from './lists.ts'
import { matchModels } from './model-names.ts'
import { type CountedSum, countOnce } from './overlap.ts'
import { type Metered, type Pair, pairUp } from './pairs.ts'
import { type Bill, readBills, sumLines } from './store.ts'

export interface Gap {
  billed_usd: Usd
  metered_usd: Usd
  gap_usd: Usd
  unpriced_calls: number
}

export interface GapRow extends Gap {
  provider: string
  day: string
  model: string
  causes: Cause[]
}

export interface Reconciliation {
  /** `null` when no bill covers any of the period. */
  period: { from: string; to: string } | null
  total: Gap
  providers: (Gap & { provider: string })[]
  rows: GapRow[]
  without_bill: { provider: string; metered_usd: Usd }[]
}

type Coverage = Bill['coverage']

/** Billed against metered cost, on the UTC days that bills cover, or on all those that a period touches. */
export async function reconcile(
  context: QueryContext,
  book: PriceBook,
  request: PeriodRequest,
): Promise<Reconciliation> {
  const bills = await readBills(context.db)
  const covered = rangeOf(bills.flatMap(({ coverage }) => coverage))
  const asked = await askedRange(context, request, covered)
  const range = asked ?? covered
  const [first, last] = [dayOf(range.from, 'UTC'), dayOf(range.to - 1, 'UTC')]
  const touches = (days: Coverage[number]): boolean => days.first <= last && days.last >= first
  const relevant = bills.filter(({ coverage }) => coverage.some(touches))
  if (relevant.length === 0) return { period: null, total: gapIn([]), providers: [], rows: [], without_bill: [] }

  const by = ['provider', 'day', 'model', 'price_status'] as const
  const [sums, calls] = await Promise.all([
    sumLines(context.db, relevant),
    sumCost(context, { by, where: [], range, timezone: 'UTC' }),
  ])
  const inPeriod = sums.filter(({ day }) => day >= first && day <= last)
  const billed = groupBy(countOnce(relevant, inPeriod), ({ provider }) => provider)
  const metered = groupBy(calls, ({ provider }) => provider)
  const coverage = groupBy(relevant.flatMap((bill) => bill.coverage).filter(touches), ({ provider }) => provider)

  const providers = [...coverage.keys()].sort().map((provider) => {
    const isCovered = (day: string): boolean =>
      (coverage.get(provider) ?? []).some((days) => days.first <= day && day <= days.last)
    const ownCalls = (metered.get(provider) ?? []).filter(({ day }) => asked || isCovered(day as string))
    const pairs = pairsOf(book, provider, billed.get(provider) ?? [], ownCalls)
    return { provider, pairs, rows: explained(provider, pairs, isCovered) }
  })
  return {
    period: { from: isoTime(range.from), to: isoTime(range.to) },
    total: gapIn(providers.flatMap(({ pairs }) => pairs)),
    providers: providers.map(({ provider, pairs }) => ({ provider, ...gapIn(pairs) })),
    rows: providers.flatMap(({ rows }) => rows),
    without_bill: [...metered].flatMap(([provider, rows]) =>
      provider === null || coverage.has(provider)
        ? []
        : { provider, metered_usd: formatUsd(sumBy(rows, ({ cost_usd }) => parseUsd(cost_usd))) },
    ),
  }
}

/** Whole UTC days. An open end is that of the bills, as there may be no spans at all. */
async function askedRange(context: QueryContext, request: PeriodRequest, covered: Range): Promise<Range | null> {
  const { period, from, to } = request
  if (from === undefined && to === undefined && (period ?? 'all').trim().toLowerCase() === 'all') return null
  const range = await resolvePeriod(context, { ...request, tz: 'UTC' })
  if (period === undefined && from === undefined) range.from = covered.from
  if (period === undefined && to === undefined) range.to = covered.to
  return { from: Math.floor(range.from / DAY_MS) * DAY_MS, to: Math.ceil(range.to / DAY_MS) * DAY_MS }
}

function rangeOf(coverage: Coverage): Range {
  const days = coverage.flatMap(({ first, last }) => [first, last]).sort()
  return { from: Date.parse(days[0] ?? '1970'), to: Date.parse(days.at(-1) ?? '1970') + DAY_MS }
}

/** By day, and within a day the dearest first. */
function pairsOf(book: PriceBook, provider: string, lines: CountedSum[], calls: Metered[]): Pair[] {
  const namesIn = (rows: { model: string | null }[]): Set<string> => new Set(rows.flatMap(({ model }) => model || []))
  const names = matchModels(book, provider, namesIn(lines), namesIn(calls))
  const [billed, metered] = [groupBy(lines, ({ day }) => day), groupBy(calls, ({ day }) => day as string)]
  return [...new Set([...billed.keys(), ...metered.keys()])]
    .sort()
    .flatMap((day) =>
      pairUp(day, billed.get(day) ?? [], metered.get(day) ?? [], names).sort(
        (a, b) => Number(b.billed - a.billed) || a.item.localeCompare(b.item),
      ),
    )
}

function explained(provider: string, pairs: Pair[], isCovered: (day: string) => boolean): GapRow[] {
  const covered = pairs.filter(({ day }) => isCovered(day))
  const daysWithCalls = new Set(pairs.filter(({ calls }) => calls.length > 0).map(({ day }) => day))
  const providerRatio = steadyRatioOf(covered)
  const models = new Map(
    [...groupBy(covered, ({ item }) => item)].map(([item, own]) => [
      item,
      { series: new Map(own.map((pair) => [pair.day, pair])), steadyRatio: providerRatio ?? steadyRatioOf(own) },
    ]),
  )
  return pairs.map((pair) => {
    const { day, item } = pair
    const model = models.get(item) ?? { series: new Map(), steadyRatio: null }
    const causes = causesOf(pair, { ...model, isCovered: isCovered(day), dayHasCalls: daysWithCalls.has(day) })
    return { provider, day, model: item, ...gapIn([pair]), causes }
  })
}

function gapIn(pairs: readonly Pair[]): Gap {
  const [billed, metered] = [sumBy(pairs, (pair) => pair.billed), sumBy(pairs, (pair) => pair.metered)]
  return {
    billed_usd: formatUsd(billed),
    metered_usd: formatUsd(metered),
    gap_usd: formatUsd(billed - metered),
    unpriced_calls: countOf(pairs, ({ calls }) => countOf(calls, (row) => row.unpriced_calls)),
  }
}
