import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { UserError } from '../../config/errors.ts'
import { type Role, readKeys, type StoredKey, writeKey } from '../../queries/keys.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { promptly } from '../promptly.ts'
import { ANONYMOUS, type Caller, LOCAL } from './caller.ts'
import { hashOf, newKey, tokenOf } from './tokens.ts'

/** An older copy of the keys is renewed behind the request that notices. */
const FRESH_MS = 1_000
/** Where another process may have revoked a key, an older copy is not used at all. */
const TRUSTED_MS = 2_000
/** However many unknown keys arrive, they cause no more than one query in this time. */
const PAUSE_MS = 200

/** The keys of a warehouse, held in memory so that a request costs no query. */
export class Keyring {
  static readonly #all = new WeakMap<Warehouse, Keyring>()

  /** Admits the commands that can read the data directory's server.json. */
  readonly localKey = newKey().key
  readonly #localHash = hashOf(tokenOf(this.localKey))
  readonly #warehouse: Warehouse
  readonly #oneAtATime = pLimit(1)
  #byHash = new Map<string, StoredKey>()
  #readAt = Number.NEGATIVE_INFINITY
  #renewal: Promise<unknown> | null = null
  #locked = false

  private constructor(warehouse: Warehouse) {
    this.#warehouse = warehouse
  }

  static of(warehouse: Warehouse): Keyring {
    const keyring = Keyring.#all.get(warehouse) ?? new Keyring(warehouse)
    Keyring.#all.set(warehouse, keyring)
    return keyring
  }

  /** Whether requests need a key. It never turns false again, so revoking the last key opens nothing. */
  get locked(): boolean {
    return this.#locked
  }

  async identify(token: string | undefined): Promise<Caller> {
    const hash = token === undefined ? '' : hashOf(token)
    if (hash === this.#localHash) return LOCAL
    const { shared } = this.#warehouse.engine
    const askedAt = performance.now()
    const age = askedAt - this.#readAt
    if (age === Number.POSITIVE_INFINITY || (shared && age > TRUSTED_MS)) await this.#renew()
    else if (age > FRESH_MS) this.#renew().catch(() => undefined)

    // Another process may have made the key a moment ago, and exporters do not retry a refusal.
    const awaited = shared && this.#locked && hash !== ''
    while (awaited && !this.#byHash.has(hash) && this.#readAt < askedAt) await this.#renew()

    const key = this.#byHash.get(hash)
    if (key && !key.revoked) return { name: key.name, role: key.role, tenant: key.tenant }
    return this.#locked ? ANONYMOUS : LOCAL
  }

  async list(): Promise<StoredKey[]> {
    const startedAt = performance.now()
    const keys = await readKeys(this.#warehouse.db)
    if (startedAt > this.#readAt) {
      this.#readAt = startedAt
      this.#byHash = new Map(keys.map((key) => [key.hash, key]))
      this.#locked ||= keys.some((key) => !key.revoked)
    }
    return keys
  }

  create(name: string | undefined, role: Role, tenant: string | null): Promise<StoredKey & { key: string }> {
    return this.#oneAtATime(async () => {
      if ((await this.list()).some((other) => other.name === name && !other.revoked)) {
        throw new UserError(`There is already a key named "${name}". Revoke it, or choose another name.`, 'conflict')
      }
      const { id, key } = newKey()
      const [hash, created_at] = [hashOf(tokenOf(key)), new Date().toISOString()]
      const stored = { id, name: name ?? `${role}-${id}`, role, tenant, hash, created_at, revoked: false }
      await this.#store(stored)
      return { ...stored, key }
    })
  }

  async revoke(idOrName: string): Promise<StoredKey> {
    const keys = await this.list()
    const named = keys.filter(({ name }) => name === idOrName)
    const key = keys.find(({ id }) => id === idOrName) ?? named.find(({ revoked }) => !revoked) ?? named.at(-1)
    // Without an echo of what was typed, which may be the key itself.
    if (!key) throw new UserError('No key has that id or name. spanledger keys list shows them.', 'not_found')
    const revoked = { ...key, revoked: true }
    await this.#store(revoked)
    return revoked
  }

  async #store(key: StoredKey): Promise<void> {
    await writeKey(this.#warehouse, key)
    await this.list()
  }

  #renew(): Promise<unknown> {
    this.#renewal ??= sleep(Math.max(0, this.#readAt + PAUSE_MS - performance.now()))
      .then(() => promptly(this.list()))
      .finally(() => {
        this.#renewal = null
      })
    return this.#renewal
  }
}
