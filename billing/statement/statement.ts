import { sumOf } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import type { QueryContext } from '../../queries/context.ts'
import type { Database } from '../../schema/kysely.ts'
import type { PeriodEvent } from '../close/events.ts'
import { Account, type Line } from './account.ts'
import type { Basis, Part } from './basis.ts'
import { gather } from './gather.ts'
import { roundHalfUp, roundShares } from './rounding.ts'
import { Spool } from './spool.ts'
import type { ExactLine } from './sums.ts'
import { EXACT_PLACES, Terms } from './terms.ts'
import type { Source } from './usage.ts'
import { passes, type View } from './view.ts'

/** A price as it was applied in one part. `factor` is the markup's. */
export interface PriceUse {
  part: Part
  price: Price
  factor: bigint
}

/** What every format is written from. Reading it asks the warehouse nothing more. */
export interface Statement {
  basis: Basis
  view: View
  close: PeriodEvent | null
  /** In minor units. The accounts' totals add up to it. */
  total: bigint
  /** In the order of their tenants, the unattributed last. */
  accounts: Account[]
  /** Empty unless the view asks for prices. */
  prices: PriceUse[]
  /** For each part whose unattributed cost was spread, that cost and the tenants' own, in picodollars. */
  spreads: Map<Part, { unattributed: bigint; attributed: bigint }>
}

/** The grand total is rounded once. Tenants get their cents from it, and lines from their tenant's. */
export async function drawUp(
  context: QueryContext,
  source: Source,
  view: View,
  close: PeriodEvent | null = null,
): Promise<Statement> {
  const { basis } = source
  const terms = basis.parts.map((part) => new Terms(part, basis.currency))
  const unit = minorUnit(basis)
  const byTenant = view.by[0] === 'tenant'
  const isShown = (tenant: string): boolean =>
    !byTenant || view.where.every((filter) => filter.dimension !== 'tenant' || passes(filter, tenant))

  const spool = new Spool<ExactLine>()
  const accounts = new Map<string, Account>()
  const used = new Map<string, { part: Part; id: string; factor: bigint }>()
  const spreads: Statement['spreads'] = new Map()
  await gather(context, source, terms, view, {
    line(line) {
      const tenant = byTenant ? (line.labels[0] as string) : ''
      const account = accounts.get(tenant) ?? new Account(tenant, spool, terms, unit)
      accounts.set(tenant, account)
      account.add(line)
    },
    price(tenant, index, id, factor) {
      // Only a tenant's own prices are shown with their markup.
      const key = `${index} ${id} ${view.audience === null ? '' : factor}`
      if (isShown(tenant)) used.set(key, { part: basis.parts[index] as Part, id, factor })
    },
    spread(index, usage) {
      const unattributed = sumOf(usage.get('')?.costs ?? [])
      const all = sumOf([...usage.values()].map(({ costs }) => sumOf(costs)))
      spreads.set(basis.parts[index] as Part, { unattributed, attributed: all - unattributed })
    },
  })

  const all = [...accounts.values()].sort(inTenantOrder)
  const exacts = all.map(({ exact }) => exact)
  const totals = roundShares(exacts, unit, roundHalfUp(sumOf(exacts), unit))
  for (const [index, account] of all.entries()) account.total = totals[index] as bigint
  const shown = all.filter(({ tenant }) => isShown(tenant))

  const ids = [...used.values()].map(({ id }) => id)
  const cards = await readPrices(context.db, basis, ids)
  const prices = [...used.values()].flatMap(({ part, id, factor }) =>
    cards[id] ? { part, price: cards[id], factor } : [],
  )
  return { basis, view, close, total: sumOf(shown.map(({ total }) => total)), accounts: shown, prices, spreads }
}

export function* linesOf({ accounts }: Statement): Generator<Line> {
  for (const account of accounts) yield* account.lines()
}

/** The currency's minor unit, to `EXACT_PLACES` decimals. */
export function minorUnit({ digits }: Basis): bigint {
  return 10n ** BigInt(EXACT_PLACES - digits)
}

/** These prices, from the basis where it has them. */
export async function readPrices(db: Database, basis: Basis, ids: readonly string[]): Promise<Basis['prices']> {
  const missing = [...new Set(ids)].filter((id) => !(id in basis.prices))
  const rows =
    missing.length === 0 ? [] : await db.selectFrom('price_cards').selectAll().where('id', 'in', missing).execute()
  return Object.fromEntries([
    ...ids.filter((id) => id in basis.prices).map((id) => [id, basis.prices[id]]),
    ...rows.map(({ id, card }) => [id, JSON.parse(card)]),
  ])
}

function inTenantOrder(a: Account, b: Account): number {
  return Number(a.tenant === '') - Number(b.tenant === '') || (a.tenant < b.tenant ? -1 : 1)
}
