import { LRUCache } from 'lru-cache'
import { MARKUP_PLACES, RATE_PLACES } from '../../config/sections/billing.ts'
import { compileGlob } from '../../pricing/glob.ts'
import type { Test } from '../../pricing/matcher.ts'
import { byStart, narrowness } from '../../pricing/own-rates.ts'
import { missingRate } from '../../queries/currency.ts'
import { daysOf, type Part, type Rules } from './basis.ts'
import { scaled } from './rounding.ts'

/** A factor of 1, which is no markup. */
export const AT_COST = scaled('100', MARKUP_PLACES)
/** The decimals of picodollars times a markup's factor, and of that times an exchange rate. Neither is rounded. */
export const CHARGE_PLACES = 12 + MARKUP_PLACES + 2
export const EXACT_PLACES = CHARGE_PLACES + RATE_PLACES

export type CostCentre = Rules['cost_centres'][number]

interface Rule {
  tenant?: string[] | undefined
  business_path?: string | undefined
  from?: string
}

/** A part's rules and rate, ready to apply. */
export class Terms {
  readonly part: Part
  /** The part's first day, and each later one on which a rule begins. */
  readonly starts: string[]
  /** Whether the tenant makes a difference to what usage is charged, or to where it is booked. */
  readonly changeByTenant: boolean
  readonly #currency: string
  readonly #lastDay: string
  readonly #rate: bigint | null
  readonly #markups: (tenant: string) => (Rule & { factor: bigint })[]
  readonly #centres: (tenant: string) => (CostCentre & { centre: CostCentre; covers: Test })[]

  constructor(part: Part, currency: string) {
    const { markups, cost_centres, unattributed } = part.rules
    const [first, last] = daysOf(part)
    this.part = part
    const begun = [...markups, ...cost_centres].map(({ from = '' }) => from)
    this.starts = [first, ...begun.filter((day) => first < day && day <= last)]
    this.changeByTenant = unattributed === 'spread' || [...markups, ...cost_centres].some(({ tenant }) => tenant)
    this.#currency = currency
    this.#lastDay = last
    this.#rate = part.rate === null ? null : scaled(part.rate, RATE_PLACES)
    this.#markups = byTenant(
      markups.map((markup) => ({ ...markup, factor: AT_COST + scaled(markup.percent, MARKUP_PLACES) })),
    )
    this.#centres = byTenant(
      cost_centres.map((centre) => ({ ...centre, centre, covers: pathTest(centre.business_path) })),
    )
  }

  get rate(): bigint {
    if (this.#rate === null) throw missingRate(this.#currency, this.part.month)
    return this.#rate
  }

  /** What cost is multiplied by, in multiples of `1 / AT_COST`. Without a day, that of the part's last. */
  factor(tenant: string, day = this.#lastDay): bigint {
    return this.#markups(tenant).findLast(({ from = '' }) => from <= day)?.factor ?? AT_COST
  }

  costCentre(tenant: string, path = '', day = this.#lastDay): CostCentre | undefined {
    return this.#centres(tenant).findLast(({ from = '', covers }) => from <= day && covers(path))?.centre
  }
}

function pathTest(pattern = '*'): Test {
  const [itself, beneath] = [compileGlob(pattern), compileGlob(`${pattern} > *`)]
  return (path) => itself(path.toLowerCase()) || beneath(path.toLowerCase())
}

/** Finds a tenant's rules, weakest first: the narrower tenant wins, then the narrower path, then the later rule. */
function byTenant<Each extends Rule>(rules: readonly Each[]): (tenant: string) => Each[] {
  type Entry = { pattern: string; fits: Test; rule: Each }
  const named = new Map<string, Entry[]>()
  const patterns: Entry[] = []
  for (const rule of rules) {
    for (const pattern of rule.tenant ?? ['*']) {
      const [entry, name] = [{ pattern, fits: compileGlob(pattern), rule }, pattern.toLowerCase()]
      if (pattern.includes('*')) patterns.push(entry)
      else named.set(name, [...(named.get(name) ?? []), entry])
    }
  }
  const found = new LRUCache<string, Each[]>({
    max: 20_000,
    memoMethod: (tenant) =>
      [...patterns.filter(({ fits }) => fits(tenant.toLowerCase())), ...(named.get(tenant.toLowerCase()) ?? [])]
        .sort(
          (a, b) =>
            narrowness(a.pattern) - narrowness(b.pattern) ||
            narrowness(a.rule.business_path) - narrowness(b.rule.business_path) ||
            (a.rule.business_path?.length ?? 0) - (b.rule.business_path?.length ?? 0) ||
            byStart(a.rule, b.rule),
        )
        .map(({ rule }) => rule),
  })
  return (tenant) => (rules.length === 0 ? [] : found.memo(tenant))
}
