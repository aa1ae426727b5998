import { raiseMark, readMark } from '../../schema/state.ts'
import type { Warehouse } from '../../schema/warehouse.ts'

const VERSIONS_PER_EPOCH = 2 ** 30

/** Hands out row versions that are never reused: each term of a worker counts within an epoch above all earlier ones. */
export class Versions {
  readonly #warehouse: Warehouse
  #epoch: number | null
  #count = 0

  /** Without the term of a lease, it takes the next epoch when it first needs one. */
  constructor(warehouse: Warehouse, leaseTerm: number | null = null) {
    this.#warehouse = warehouse
    this.#epoch = leaseTerm
  }

  /** Versions from here on belong to a later worker. */
  get end(): number {
    return this.#epoch === null ? Number.MAX_SAFE_INTEGER : (this.#epoch + 1) * VERSIONS_PER_EPOCH
  }

  async next(): Promise<number> {
    this.#epoch ??= (await readMark(this.#warehouse, 'epoch')) + 1
    if (this.#count === 0) await raiseMark(this.#warehouse, 'epoch', this.#epoch)
    if (++this.#count === VERSIONS_PER_EPOCH) throw new Error('This epoch has no versions left')
    return this.#epoch * VERSIONS_PER_EPOCH + this.#count
  }
}
