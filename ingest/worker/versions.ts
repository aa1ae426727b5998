import { readState, writeState } from '../../schema/state.ts'
import type { Warehouse } from '../../schema/warehouse.ts'

const VERSIONS_PER_EPOCH = 2 ** 30

/** Hands out row versions that are never reused: each worker counts within an epoch above all earlier ones. */
export class Versions {
  readonly #warehouse: Warehouse
  #last = 0

  constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
  }

  async next(): Promise<number> {
    if (this.#last % VERSIONS_PER_EPOCH === 0) {
      const epoch = Number((await readState(this.#warehouse, 'epoch')).epoch ?? 0) + 1
      await writeState(this.#warehouse, 'epoch', String(epoch))
      this.#last = epoch * VERSIONS_PER_EPOCH
    }
    return ++this.#last
  }
}
