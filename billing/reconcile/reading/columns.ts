import { withoutCurrency } from './currency.ts'

/** `Line Item`, `line_item` and `lineItem` are one name. */
export function columnKey(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
}

/** A header. `Amount (USD)` also answers to `amount`. */
export class Columns {
  readonly names: readonly string[]
  readonly #byKey: Map<string, number>
  readonly #asked = new Map<string, number>()

  constructor(names: readonly string[]) {
    this.names = names
    const keyed = (spell: (name: string) => string): [string, number][] =>
      names.map((name, index): [string, number] => [columnKey(spell(name)), index]).reverse()
    this.#byKey = new Map([...keyed(withoutCurrency), ...keyed(String)])
  }

  /** -1 when there is no such column. */
  indexOf(name: string): number {
    let index = this.#asked.get(name)
    if (index === undefined) {
      index = this.#byKey.get(columnKey(name)) ?? -1
      this.#asked.set(name, index)
    }
    return index
  }

  has(...names: string[]): boolean {
    return names.every((name) => this.indexOf(name) >= 0)
  }

  /** In alphabetical order. */
  startingWith(prefix: string): string[] {
    return [...this.#byKey.keys()].filter((key) => key.startsWith(prefix)).sort()
  }
}
