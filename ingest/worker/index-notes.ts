import type { IndexEntry, TraceIndex } from './trace-index.ts'

/** The entries of the trace index that one round has looked up, and those that it adds. */
export class IndexNotes {
  readonly #index: TraceIndex
  readonly #entries = new Map<number, IndexEntry[]>()
  #unstored: IndexEntry[] = []

  constructor(index: TraceIndex) {
    this.#index = index
  }

  /** To be awaited before the keys are used. */
  async lookUp(keys: Iterable<number>): Promise<void> {
    await this.#index.lookup(keys, this.#entries)
  }

  of(key: number): IndexEntry[] {
    return this.#entries.get(key) as IndexEntry[]
  }

  has(key: number, relation: IndexEntry['relation']): boolean {
    return this.of(key).some((entry) => entry.relation === relation)
  }

  note(key: number, relation: IndexEntry['relation'], target: number): void {
    const entries = this.of(key)
    if (entries.some((entry) => entry.target === target && entry.relation === relation)) return
    const entry = { key, relation, target }
    entries.push(entry)
    this.#unstored.push(entry)
  }

  store(): Promise<void> {
    return this.#index.store(this.#unstored.splice(0))
  }
}
