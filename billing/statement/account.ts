import { sumBy, sumOf } from '../../pricing/money.ts'
import { COST_PARTS, COUNT_MEASURES } from '../../schema/measures.ts'
import type { Part } from './basis.ts'
import { LargestRemainder, plain, roundShares } from './rounding.ts'
import type { Spool } from './spool.ts'
import { addAmounts, addSums, type ExactLine, noSums, type Sums } from './sums.ts'
import { AT_COST, CHARGE_PLACES, type Terms } from './terms.ts'

const UNPRICED = COUNT_MEASURES.indexOf('unpriced_calls')

export interface Line extends Omit<ExactLine, 'part'> {
  part: Part
  /** Cost and markup together, in US dollars to `CHARGE_PLACES` decimals. */
  charge: bigint
  /** In minor units of the currency, in the order of `COST_PARTS`. They add up to `amount`. */
  amounts: bigint[]
  amount: bigint
}

/** The lines of one tenant, or all the lines of a statement that is not grouped by tenant. */
export class Account {
  /** '' is the unattributed. */
  readonly tenant: string
  /** In minor units. It is set once every account's exact total is known. */
  total = 0n
  readonly sums: Sums = noSums()
  readonly markups = noSums().costs
  /** The parts that it has lines in, each with its unpriced calls. */
  readonly parts = new Map<Part, number>()
  /** Shares are known only after all other lines, so they stay out of the spool, which is read in order. */
  readonly shares: ExactLine[] = []
  readonly #rounding: LargestRemainder
  readonly #spooled: { start: number; count: number }
  readonly #spool: Spool
  readonly #terms: readonly Terms[]
  readonly #unit: bigint

  /** `unit` is the currency's minor unit, to `EXACT_PLACES` decimals. */
  constructor(tenant: string, spool: Spool, terms: readonly Terms[], unit: bigint) {
    this.tenant = tenant
    this.#rounding = new LargestRemainder(unit)
    this.#spooled = { start: spool.length, count: 0 }
    this.#spool = spool
    this.#terms = terms
    this.#unit = unit
  }

  get exact(): bigint {
    return this.#rounding.exact
  }

  get lineCount(): number {
    return this.#spooled.count + this.shares.length
  }

  add(line: ExactLine): void {
    const { part, rate } = this.#terms[line.part] as Terms
    this.#rounding.add((sumOf(line.costs) * AT_COST + sumOf(line.markups)) * rate)
    addSums(this.sums, line)
    addAmounts(this.markups, line.markups)
    this.parts.set(part, (this.parts.get(part) ?? 0) + (line.counts[UNPRICED] as number))
    if (line.shared) {
      this.shares.push(line)
    } else {
      this.#spooled.count++
      pushLine(this.#spool, line)
    }
  }

  /** They add up to `total`. */
  *lines(): Generator<Line> {
    const round = this.#rounding.rounder(this.total)
    const { start, count } = this.#spooled
    const next = lineReader(this.#spool, start)
    for (let index = 0; index < this.lineCount; index++) {
      const line = index < count ? next() : (this.shares[index - count] as ExactLine)
      const { part, rate } = this.#terms[line.part] as Terms
      const charges = line.costs.map((cost, kind) => cost * AT_COST + (line.markups[kind] as bigint))
      const charge = sumOf(charges)
      const amount = round(charge * rate)
      const exacts = charges.map((each) => each * rate)
      const amounts = roundShares(exacts, this.#unit, amount)
      const { shared, labels, ledgerAccount, counts, costs, markups, priced } = line
      yield { part, shared, labels, ledgerAccount, counts, costs, markups, priced, charge, amounts, amount }
    }
  }
}

/** Value by value, which is several times quicker to store and read than objects or text. */
function pushLine(spool: Spool, line: ExactLine): void {
  for (const value of [line.part, line.ledgerAccount, line.priced, line.labels.length]) spool.push(value)
  for (const label of line.labels) spool.push(label)
  for (const count of line.counts) spool.push(count)
  for (const amounts of [line.costs, line.markups]) for (const amount of amounts) spool.push(amount || 0)
}

function lineReader(spool: Spool, start: number): () => ExactLine {
  let position = start
  const next = <Value>(): Value => spool.at(position++) as Value
  const amount = (): bigint => next<bigint | 0>() || 0n
  return () => {
    const [part, ledgerAccount, priced] = [next<number>(), next<string>(), next<ExactLine['priced']>()]
    const labels: string[] = []
    for (let left = next<number>(); left > 0; left--) labels.push(next())
    const [counts, costs, markups] = [COUNT_MEASURES.map(next<number>), COST_PARTS.map(amount), COST_PARTS.map(amount)]
    return { part, shared: false, labels, ledgerAccount, counts, costs, markups, priced }
  }
}

export function lineCount(accounts: readonly Account[]): number {
  return accounts.reduce((count, account) => count + account.lineCount, 0)
}

/** What is ours alone to see, in exact US dollars. */
export function costAndMarkup(accounts: readonly Account[]): { cost_usd: string; markup_usd: string } {
  return {
    cost_usd: plain(
      sumBy(accounts, ({ sums }) => sumOf(sums.costs)),
      12,
    ),
    markup_usd: plain(
      sumBy(accounts, ({ markups }) => sumOf(markups)),
      CHARGE_PLACES,
    ),
  }
}

/** An adjustment that prices calls at last takes them off its own month, not off this one. */
export function unpricedCalls(accounts: readonly Account[]): number {
  const byPart = new Map<Part, number>()
  for (const { parts } of accounts) {
    for (const [part, calls] of parts) byPart.set(part, (byPart.get(part) ?? 0) + calls)
  }
  return [...byPart.values()].reduce((sum, calls) => sum + Math.max(0, calls), 0)
}
