import type { QueryContext } from '../../queries/context.ts'
import type { Column } from '../../queries/filters.ts'
import type { UsageCounts } from '../../schema/tables.ts'
import { changeInShares } from './spread.ts'
import { addAmounts, addSums, addToTenant, type ExactLine, isNothing, noSums, type Sums, sumsOf } from './sums.ts'
import { AT_COST, type Terms } from './terms.ts'
import { PRICE_COLUMNS, type Source, statedByTenant, streamUsage, type UsageQuestion } from './usage.ts'
import { type Grouping, passes, type View } from './view.ts'

/** Who is told what the pass over the usage finds. */
export interface Gatherer {
  /** A tenant's lines come together, apart from its shares, which come after all others. */
  line(line: ExactLine): void
  price(tenant: string, part: number, id: string, factor: bigint): void
  /** The unattributed cost of a part that was spread, and the tenants' own cost that it was spread by. */
  spread(part: number, usage: ReadonlyMap<string, Sums>): void
}

type Labelled = (column: Column) => string | undefined

/** Reads a statement's usage once, applies each month's rules, and merges it into the view's lines. */
export async function gather(
  context: QueryContext,
  source: Source,
  terms: readonly Terms[],
  view: View,
  gatherer: Gatherer,
): Promise<void> {
  const { columns, ...question } = questionOf(terms, view)
  const positions = new Map(columns.map((column, position) => [column, position]))
  const keyLength = keyColumns(view).length
  const merger = new Merger(terms, view, gatherer)
  const toSpread = terms.map(({ part }) => (part.rules.unattributed === 'spread' ? new Map<string, Sums>() : null))

  let last = { part: -1, labels: [] as string[] }
  for await (const usage of streamUsage(context, source, { columns, ...question })) {
    const { part, labels } = usage
    const sameKey = labels.every((label, position) => position >= keyLength || label === last.labels[position])
    if (part !== last.part || !sameKey) merger.flush()
    last = usage
    const labelOf: Labelled = (column) => labels[positions.get(column) ?? -1]
    const [tenant, sums, pool] = [labelOf('tenant') as string, sumsOf(usage), toSpread[part]]
    if (pool) addToTenant(pool, tenant, sums)
    if (!pool || tenant !== '') merger.add(part, labelOf, sums, false, usage.shares)
  }
  merger.flush()

  for (const [index, change] of toSpread.entries()) {
    if (change === null || change.size === 0) continue
    const { adjustment, month } = (terms[index] as Terms).part
    const rows = adjustment ? await statedByTenant(context.db, source.basis.earlier, month) : []
    const stated = new Map(rows.map((row) => [row.labels[0] as string, sumsOf(row)]))
    for (const [tenant, share] of changeInShares(stated, change)) {
      merger.add(index, (column) => (column === 'tenant' ? tenant : undefined), share, true)
    }
    merger.flush()
    gatherer.spread(index, change)
  }
}

/** The labels of a line, in order. */
export function lineColumns({ by, prices }: View): (Grouping | Column)[] {
  return prices === 'split' ? [...by, ...PRICE_COLUMNS] : by
}

function keyColumns(view: View): Column[] {
  return lineColumns(view).filter((column) => column !== 'cost_centre')
}

/** The columns of a line, and then the others that rules and filters look at. */
function questionOf(terms: readonly Terms[], view: View): UsageQuestion {
  const filtered = view.where.map(({ dimension }) => dimension)
  const centresByPath = terms.some(({ part }) => part.rules.cost_centres.some(({ business_path }) => business_path))
  const pathFor = (used: Grouping[]): Column[] =>
    centresByPath && used.includes('cost_centre') ? ['business_path'] : []
  const forTotals: Column[] = [
    'tenant',
    ...(terms.some(({ changeByDay }) => changeByDay) ? (['day'] as const) : []),
    ...filtered.filter((column) => column !== 'cost_centre'),
    ...pathFor(filtered),
  ]
  const forPrices = view.prices === 'listed' ? PRICE_COLUMNS : []
  return {
    columns: [...new Set([...keyColumns(view), ...forTotals, ...pathFor(view.by), ...forPrices])],
    byTenant: view.by[0] === 'tenant',
    shares: view.prices === 'split',
    // A tenant's cents depend on the others' totals, but on nothing more of theirs.
    focus: view.audience === null ? undefined : { tenant: view.audience, others: forTotals },
  }
}

/** Merges usage into lines. Between two flushes, only the labels that rules give can differ. */
class Merger {
  readonly #lines = new Map<string, ExactLine>()
  readonly #terms: readonly Terms[]
  readonly #view: View
  readonly #columns: readonly (Grouping | Column)[]
  readonly #filters: View['where']
  readonly #gatherer: Gatherer

  constructor(terms: readonly Terms[], view: View, gatherer: Gatherer) {
    this.#terms = terms
    this.#view = view
    this.#columns = lineColumns(view)
    // Tenants are left out only after rounding, so that each keeps the total that it has among all.
    this.#filters = view.where.filter(({ dimension }) => dimension !== 'tenant' || view.by[0] !== 'tenant')
    this.#gatherer = gatherer
  }

  add(part: number, labelOf: Labelled, sums: Sums, shared: boolean, shares: UsageCounts = {}): void {
    const terms = this.#terms[part] as Terms
    const { by, prices } = this.#view
    const [tenant, day] = [labelOf('tenant') as string, labelOf('day') || undefined]
    const centre = terms.costCentre(tenant, labelOf('business_path'), day)
    const labelFor = (column: Grouping | Column): string =>
      (column === 'cost_centre' ? centre?.name : labelOf(column)) ?? ''
    if (!this.#filters.every((filter) => passes(filter, labelFor(filter.dimension)))) return

    const factor = terms.factor(tenant, day)
    const ledgerAccount = (by.includes('cost_centre') && centre?.account) || ''
    const labels = this.#columns.map(labelFor)
    const key = JSON.stringify([labels, ledgerAccount])
    let line = this.#lines.get(key)
    if (line === undefined) {
      line = { part, shared, labels, ledgerAccount, ...noSums(), markups: noSums().costs }
      if (prices === 'split') line.priced = { factor, shares: {} }
      this.#lines.set(key, line)
    }
    addSums(line, sums)
    addAmounts(line.markups, sums.costs, factor - AT_COST)
    for (const [name, count] of Object.entries(shares) as [keyof UsageCounts, number][]) {
      if (line.priced) line.priced.shares[name] = (line.priced.shares[name] ?? 0) + count
    }
    if (prices === 'unused') return
    for (const id of [labelOf('price_id'), labelOf('tool_price_id')])
      if (id) this.#gatherer.price(tenant, part, id, factor)
  }

  flush(): void {
    for (const key of [...this.#lines.keys()].sort()) {
      const line = this.#lines.get(key) as ExactLine
      if (!isNothing(line) || line.markups.some((markup) => markup !== 0n)) this.#gatherer.line(line)
    }
    this.#lines.clear()
  }
}
