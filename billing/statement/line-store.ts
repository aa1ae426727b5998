import { COST_PARTS, COUNT_MEASURES } from '../../schema/measures.ts'
import { Spool } from './spool.ts'
import type { ExactLine } from './sums.ts'

/** Where a stretch of lines begins. */
export interface Mark {
  value: number
  line: number
}

/** A statement's lines in the order in which they came, each with what rounding down takes off it. */
export class LineStore {
  readonly #values = new Spool()
  /** Apart, since those of a whole stretch are needed before its first line can be rounded. */
  readonly #remainders = new Spool()

  get end(): Mark {
    return { value: this.#values.length, line: this.#remainders.length }
  }

  /** Value by value, which is several times quicker to store and read than objects or text. */
  push(line: ExactLine, remainder: number): void {
    const values = this.#values
    for (const value of [line.part, line.ledgerAccount, line.priced, line.labels.length]) values.push(value)
    for (const label of line.labels) values.push(label)
    for (const count of line.counts) values.push(count)
    for (const amounts of [line.costs, line.markups]) for (const amount of amounts) values.push(amount || 0)
    this.#remainders.push(remainder)
  }

  remainderAt(start: Mark, index: number): number {
    return this.#remainders.at(start.line + index) as number
  }

  /** Each call of the function gives the next line. */
  reader(start: Mark): () => ExactLine {
    let position = start.value
    const next = <Value>(): Value => this.#values.at(position++) as Value
    const amount = (): bigint => next<bigint | 0>() || 0n
    return () => {
      const [part, ledgerAccount, priced] = [next<number>(), next<string>(), next<ExactLine['priced']>()]
      const labels: string[] = []
      for (let left = next<number>(); left > 0; left--) labels.push(next())
      const counts = COUNT_MEASURES.map(next<number>)
      const [costs, markups] = [COST_PARTS.map(amount), COST_PARTS.map(amount)]
      return { part, shared: false, labels, ledgerAccount, counts, costs, markups, priced }
    }
  }

  close(): void {
    this.#values.close()
    this.#remainders.close()
  }
}
