import { sumBy, sumOf } from '../../pricing/money.ts'
import { COUNT_MEASURES } from '../../schema/measures.ts'
import type { Part } from './basis.ts'
import type { LineStore, Mark } from './line-store.ts'
import { LargestRemainder, plain, roundShares } from './rounding.ts'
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
  /** Shares are known only after all other lines, so they stay out of the store, which is read in order. */
  readonly shares: ExactLine[] = []
  readonly #shareRemainders: number[] = []
  readonly #rounding: LargestRemainder
  readonly #stored: { start: Mark; count: number }
  readonly #store: LineStore
  readonly #terms: readonly Terms[]
  readonly #unit: bigint

  /** `unit` is the currency's minor unit, to `EXACT_PLACES` decimals. */
  constructor(tenant: string, store: LineStore, terms: readonly Terms[], unit: bigint) {
    this.tenant = tenant
    this.#rounding = new LargestRemainder(unit)
    this.#stored = { start: store.end, count: 0 }
    this.#store = store
    this.#terms = terms
    this.#unit = unit
  }

  get exact(): bigint {
    return this.#rounding.exact
  }

  get lineCount(): number {
    return this.#stored.count + this.shares.length
  }

  add(line: ExactLine): void {
    const { part, rate } = this.#terms[line.part] as Terms
    const remainder = this.#rounding.add((sumOf(line.costs) * AT_COST + sumOf(line.markups)) * rate)
    addSums(this.sums, line)
    addAmounts(this.markups, line.markups)
    this.parts.set(part, (this.parts.get(part) ?? 0) + (line.counts[UNPRICED] as number))
    if (line.shared) {
      this.shares.push(line)
      this.#shareRemainders.push(remainder)
    } else {
      this.#stored.count++
      this.#store.push(line, remainder)
    }
  }

  /** They add up to `total`. */
  *lines(): Generator<Line> {
    const { start, count } = this.#stored
    const remainders = new Float64Array(this.lineCount)
    for (let index = 0; index < count; index++) remainders[index] = this.#store.remainderAt(start, index)
    remainders.set(this.#shareRemainders, count)
    const round = this.#rounding.rounder(this.total, remainders)
    const next = this.#store.reader(start)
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
