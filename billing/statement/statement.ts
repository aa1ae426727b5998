import { sumOf } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import type { QueryContext } from '../../queries/context.ts'
import type { Database } from '../../schema/kysely.ts'
import type { PeriodEvent } from '../close/events.ts'
import { Account, type Line, lineCount } from './account.ts'
import type { Basis, Part } from './basis.ts'
import { gather, questionOf } from './gather.ts'
import { LineStore } from './line-store.ts'
import { roundHalfUp, roundShares } from './rounding.ts'
import { EXACT_PLACES, Terms } from './terms.ts'
import { type Focus, type Source, tenantAt } from './usage.ts'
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
  /** Totals are right, but lines only up to the view's limit. */
  isCut: boolean
  /** Gives up the files that its lines may be in. */
  release(): void
}

/** A first guess at a tenant's lines. If there are fewer, the usage is read again for more tenants. */
const LINES_PER_TENANT = 16

/** A tenant's cents depend on the others' totals but on nothing more of theirs, so only lines that are wanted are read. */
export async function drawUp(context: QueryContext, source: Source, view: View): Promise<Statement> {
  const terms = source.basis.parts.map((part) => new Terms(part, source.basis.currency))
  const draw = async (focus?: Focus): Promise<Statement> => {
    const store = new LineStore()
    return drawInto(store, context, source, terms, view, focus).catch((error: unknown) => {
      store.close()
      throw error
    })
  }
  const { byTenant, columns, forTotals } = questionOf(terms, view)
  if (!byTenant || columns.every((column) => forTotals.includes(column))) return draw()
  const named = view.where.find(({ dimension, negated }) => dimension === 'tenant' && !negated)
  if (named) return draw({ only: named.values })
  if (view.limit === undefined) return draw()

  for (let tenants = Math.ceil(view.limit / LINES_PER_TENANT); ; ) {
    const upTo = await tenantAt(context, source, tenants)
    if (upTo === undefined) return draw()
    const statement = await draw({ upTo })
    const lines = lineCount(statement.accounts.filter(({ tenant }) => inTenantOrder(tenant, upTo) <= 0))
    if (lines >= view.limit) return { ...statement, isCut: true }
    statement.release()
    tenants = Math.ceil((2 * tenants * view.limit) / Math.max(1, lines))
  }
}

/** The grand total is rounded once. Tenants get their cents from it, and lines from their tenant's. */
async function drawInto(
  store: LineStore,
  context: QueryContext,
  source: Source,
  terms: readonly Terms[],
  view: View,
  focus: Focus | undefined,
): Promise<Statement> {
  const { basis } = source
  const unit = minorUnit(basis)
  const byTenant = view.by[0] === 'tenant'
  const isShown = (tenant: string): boolean =>
    !byTenant || view.where.every((filter) => filter.dimension !== 'tenant' || passes(filter, tenant))

  const accounts = new Map<string, Account>()
  const used = new Map<string, { part: Part; id: string; factor: bigint }>()
  const spreads: Statement['spreads'] = new Map()
  await gather(context, source, terms, view, focus, {
    line(line) {
      const tenant = byTenant ? (line.labels[0] as string) : ''
      const account = accounts.get(tenant) ?? new Account(tenant, store, terms, unit)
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

  const all = [...accounts.values()].sort((a, b) => inTenantOrder(a.tenant, b.tenant))
  const exacts = all.map(({ exact }) => exact)
  const totals = roundShares(exacts, unit, roundHalfUp(sumOf(exacts), unit))
  for (const [index, account] of all.entries()) account.total = totals[index] as bigint
  const shown = all.filter(({ tenant }) => isShown(tenant))

  const ids = [...used.values()].map(({ id }) => id)
  const cards = await readPrices(context.db, basis, ids)
  const prices = [...used.values()].flatMap(({ part, id, factor }) =>
    cards[id] ? { part, price: cards[id], factor } : [],
  )
  const total = sumOf(shown.map((account) => account.total))
  return {
    basis,
    view,
    close: null,
    total,
    accounts: shown,
    prices,
    spreads,
    isCut: false,
    release: () => store.close(),
  }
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

/** By their bytes, as ClickHouse compares them, and the unattributed last. */
function inTenantOrder(a: string, b: string): number {
  return Number(a === '') - Number(b === '') || Buffer.compare(Buffer.from(a), Buffer.from(b))
}
