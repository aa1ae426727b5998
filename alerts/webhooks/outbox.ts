import { sql } from 'kysely'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Finding } from '../finding.ts'
import { alertTables, storeRows, unfired } from '../store.ts'
import { Courier } from './courier.ts'
import type { Webhook } from './post.ts'

/** Records alerts and has them delivered. Each webhook has its own courier, so a slow one delays no other. */
export class Outbox {
  readonly #warehouse: Warehouse
  readonly #webhooks: readonly Webhook[]
  readonly #couriers: Courier[]

  constructor(warehouse: Warehouse, webhooks: readonly Webhook[]) {
    this.#warehouse = warehouse
    this.#webhooks = webhooks
    this.#couriers = webhooks.map(() => new Courier(warehouse))
  }

  /** An alert and the webhooks that it is owed to are one row, so a crash cannot part them. */
  async fire(findings: readonly Finding[]): Promise<void> {
    const fresh = await unfired(this.#warehouse.db, findings)
    if (fresh.length === 0) return
    const { last } = await alertTables(this.#warehouse.db)
      .selectFrom('alerts')
      .select(sql<number>`max(fired_ms)`.as('last'))
      .executeTakeFirstOrThrow()
    const fired_ms = Math.max(Date.now(), last + 1)
    const rows = fresh.map((finding) => {
      const names = this.#webhooks.filter(({ rules }) => rules.includes(finding.rule)).map(({ name }) => name)
      return { ...finding, at_ms: Math.min(finding.at_ms, fired_ms), fired_ms, webhooks: names.join() }
    })
    await storeRows(this.#warehouse, 'alerts', rows)
    for (const courier of this.#couriers) courier.owes = true
  }

  deliver(baseUrl: string): void {
    for (const [index, webhook] of this.#webhooks.entries()) this.#couriers[index]?.nudge(webhook, baseUrl)
  }

  async close(): Promise<void> {
    await Promise.all(this.#couriers.map((courier) => courier.stop()))
  }
}
