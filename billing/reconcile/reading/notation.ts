import { UserError } from '../../../config/errors.ts'

/** A value that reads two ways, in a file that has not yet shown which it means. */
export class Ambiguity extends UserError {}

/** One of two ways to write dates, or numbers. The user chooses it, or else the first value that reads only one way. */
export class Notation<Style extends string> {
  readonly #styles: readonly [Style, Style]
  readonly #option: string
  #settled: { style: Style; by: string } | undefined

  constructor(styles: readonly [Style, Style], option: string, chosen: Style | undefined) {
    this.#styles = styles
    this.#option = option
    if (chosen) this.settle(chosen, `${option} ${chosen}`)
  }

  get style(): Style | undefined {
    return this.#settled?.style
  }

  settle(style: Style, by: string): void {
    this.#settled ??= { style, by }
  }

  /** `null` when the value reads neither way. `where` names it in messages. */
  choose<Value>(
    readings: Record<Style, Value | null>,
    where: () => string,
    display: (value: Value) => string,
  ): Value | null {
    const [first, second] = this.#styles
    if (readings[first] === readings[second]) return readings[first]
    if (this.#settled === undefined) {
      const possible = this.#styles.filter((style) => readings[style] !== null)
      if (possible.length === 2) {
        const ways = possible.map((style) => `${display(readings[style] as Value)} (${this.#option} ${style})`)
        throw new Ambiguity(`${where()} can mean ${ways.join(' or ')}. Give the option that is right.`)
      }
      this.#settled = { style: possible[0] as Style, by: where() }
    }
    const value = readings[this.#settled.style]
    if (value !== null) return value
    throw new UserError(`${where()} is written another way than ${this.#settled.by}. Write the whole file one way.`)
  }
}
