import type { QueryContext } from '../../queries/context.ts'
import type { Column } from '../../queries/filters.ts'
import type { UsageCounts } from '../../schema/tables.ts'
import { changeInShares } from './spread.ts'
import { addAmounts, addSums, addToTenant, type ExactLine, isNothing, type Sums, sumsOf } from './sums.ts'
import { AT_COST, type Terms } from './terms.ts'
import { type Focus, PRICE_COLUMNS, readUsage, type Source, statedByTenant, type UsageQuestion } from './usage.ts'
import { type Grouping, passes, type View } from './view.ts'

/** Who is told what the pass over the usage finds. */
export interface Gatherer {
  /** A tenant's lines come together, apart from its shares, which come after all others. */
  line(line: ExactLine): void
  price(tenant: string, part: number, id: string, factor: bigint): void
  /** The unattributed cost of a part that was spread, and the tenants' own cost that it was spread by. */
  spread(part: number, usage: ReadonlyMap<string, Sums>): void
}

/**
 * Reads a statement's usage once, applies each month's rules, and merges it into the view's lines. Outside `focus`,
 * lines are only as fine as a tenant's total needs.
 */
export async function gather(
  context: QueryContext,
  source: Source,
  terms: readonly Terms[],
  view: View,
  focus: Focus | undefined,
  gatherer: Gatherer,
): Promise<void> {
  const question = questionOf(terms, view)
  const { columns } = question
  const [keyLength, tenantAt] = [keyColumns(view).length, columns.indexOf('tenant')]
  const merger = new Merger(terms, view, columns, gatherer)
  const toSpread = terms.map(({ part }) => (part.rules.unattributed === 'spread' ? new Map<string, Sums>() : null))

  let last = { part: -1, labels: [] as string[] }
  for await (const usage of await readUsage(context, source, question, focus)) {
    const { part, labels } = usage
    const sameKey = labels.every((label, position) => position >= keyLength || label === last.labels[position])
    if (part !== last.part || !sameKey) merger.flush()
    last = usage
    const [tenant, sums, pool] = [labels[tenantAt] ?? '', sumsOf(usage), toSpread[part]]
    if (pool) addToTenant(pool, tenant, sums)
    if (!pool || tenant !== '') merger.add(part, labels, sums, false, usage.shares)
  }
  merger.flush()

  for (const [index, change] of toSpread.entries()) {
    if (change === null || change.size === 0) continue
    const { adjustment, month } = (terms[index] as Terms).part
    const rows = adjustment ? await statedByTenant(context.db, source.basis.earlier, month) : []
    const stated = new Map(rows.map((row) => [row.labels[0] as string, sumsOf(row)]))
    for (const [tenant, share] of changeInShares(stated, change)) {
      merger.add(
        index,
        columns.map((column) => (column === 'tenant' ? tenant : '')),
        share,
        true,
      )
      if (question.byTenant) merger.flush()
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
export function questionOf(terms: readonly Terms[], view: View): UsageQuestion {
  const byTenant = view.by[0] === 'tenant'
  const filtered = view.where.map(({ dimension }) => dimension)
  const centresByPath = terms.some(({ part }) => part.rules.cost_centres.some(({ business_path }) => business_path))
  const pathFor = (used: Grouping[]): Column[] =>
    centresByPath && used.includes('cost_centre') ? ['business_path'] : []
  const forTotals: Column[] = [
    ...(byTenant || terms.some(({ changeByTenant }) => changeByTenant) ? (['tenant'] as const) : []),
    ...(terms.some(({ starts }) => starts.length > 1) ? (['day'] as const) : []),
    ...filtered.filter((column) => column !== 'cost_centre'),
    ...pathFor(filtered),
  ]
  const forPrices = view.prices === 'listed' ? PRICE_COLUMNS : []
  return {
    columns: [...new Set([...keyColumns(view), ...forTotals, ...pathFor(view.by), ...forPrices])],
    forTotals,
    days: view.by.includes('day') ? undefined : [...new Set(terms.flatMap(({ starts }) => starts))].sort(),
    byTenant,
    shares: view.prices === 'split',
  }
}

/** Merges usage into lines. Between two flushes, only the cost centre and its ledger account can differ. */
class Merger {
  #lines: { centre: string; line: ExactLine }[] = []
  readonly #terms: readonly Terms[]
  readonly #view: View
  /** Where each column is among the labels of usage. */
  readonly #positions: ReadonlyMap<Grouping | Column, number>
  readonly #columns: readonly (Grouping | Column)[]
  readonly #filters: View['where']
  readonly #gatherer: Gatherer

  constructor(terms: readonly Terms[], view: View, columns: readonly Column[], gatherer: Gatherer) {
    this.#terms = terms
    this.#view = view
    this.#positions = new Map(columns.map((column, position) => [column, position]))
    this.#columns = lineColumns(view)
    // Tenants are left out only after rounding, so that each keeps the total that it has among all.
    this.#filters = view.where.filter(({ dimension }) => dimension !== 'tenant' || view.by[0] !== 'tenant')
    this.#gatherer = gatherer
  }

  /** It keeps `sums`, and adds to them. */
  add(part: number, usageLabels: readonly string[], sums: Sums, shared: boolean, shares: UsageCounts = {}): void {
    const terms = this.#terms[part] as Terms
    const { by, prices } = this.#view
    const labelOf = (column: Grouping | Column): string =>
      usageLabels[this.#positions.get(column) ?? usageLabels.length] ?? ''
    const [tenant, day] = [labelOf('tenant'), labelOf('day') || undefined]
    const { name = '', account = '' } = terms.costCentre(tenant, labelOf('business_path'), day) ?? {}
    const labelFor = (column: Grouping | Column): string => (column === 'cost_centre' ? name : labelOf(column))
    if (!this.#filters.every((filter) => passes(filter, labelFor(filter.dimension)))) return

    const factor = terms.factor(tenant, day)
    const isByCentre = by.includes('cost_centre')
    const centre = isByCentre ? JSON.stringify([name, account]) : ''
    let line = this.#lines.find((open) => open.centre === centre)?.line
    if (line === undefined) {
      const [labels, ledgerAccount] = [this.#columns.map(labelFor), isByCentre ? account : '']
      line = {
        part,
        shared,
        labels,
        ledgerAccount,
        counts: sums.counts,
        costs: sums.costs,
        markups: sums.costs.map(() => 0n),
      }
      if (prices === 'split') line.priced = { factor, shares }
      this.#lines.push({ centre, line })
    } else {
      addSums(line, sums)
      for (const [share, count] of Object.entries(shares) as [keyof UsageCounts, number][]) {
        if (line.priced) line.priced.shares[share] = (line.priced.shares[share] ?? 0) + count
      }
    }
    addAmounts(line.markups, sums.costs, factor - AT_COST)
    if (prices === 'unused') return
    for (const id of [labelOf('price_id'), labelOf('tool_price_id')]) {
      if (id) this.#gatherer.price(tenant, part, id, factor)
    }
  }

  flush(): void {
    if (this.#lines.length > 1) this.#lines.sort((a, b) => (a.centre < b.centre ? -1 : 1))
    for (const { line } of this.#lines) {
      if (!isNothing(line) || line.markups.some((markup) => markup !== 0n)) this.#gatherer.line(line)
    }
    this.#lines = []
  }
}
