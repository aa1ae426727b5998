import Big from 'big.js'
import { LRUCache } from 'lru-cache'
import { MARKUP_PLACES, RATE_PLACES } from '../../config/sections/billing.ts'
import { sumOf } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import { isoTime, type Range, rangeOfDay } from '../../schema/calendar.ts'
import { UNATTRIBUTED } from '../../text/words.ts'
import type { Line } from '../statement/account.ts'
import { lineColumns } from '../statement/gather.ts'
import { fixed, plain, roundHalfUp, roundShares, scaled } from '../statement/rounding.ts'
import { minorUnit, type Statement } from '../statement/statement.ts'
import { AT_COST, CHARGE_PLACES, EXACT_PLACES } from '../statement/terms.ts'
import { descriptionOf } from './columns.ts'
import { perUnits, type Sku, skusOf } from './skus.ts'

/** Some columns of a row. */
export type Facts = Record<string, string | number | undefined>

/** A row is made of several. Those that rows have in common are the same objects each time. */
export type FocusRow = Facts[]

type Labelled = (column: string) => string | undefined

/** The price of one token or call, in whole multiples of `10^-places`. Rates can have any number of decimals. */
interface UnitPrice {
  each: bigint
  places: number
}

/** All about one thing with a unit price that does not depend on how much of it was used. */
interface Tariff {
  facts: Facts
  prices: Record<'one' | 'ours' | 'contractedUsd' | 'contracted' | 'list', UnitPrice>
}

const PRICE_STATUSES: Record<string, string> = { reported: 'Reported', unknown_model: 'Unpriced', no_usage: 'Unpriced' }
const UNITS = { 1: 'Units', 1000: 'Requests', 1000000: 'Tokens' } as Record<number, string>
/** Calls that have neither tokens nor a price are still stated. */
const NO_USAGE: Sku = { meter: 'request', price: undefined, count: 0, rate: '0', listRate: '0' }

/** Turns each line of a statement into its FOCUS rows. */
export function focusRows(statement: Statement): (line: Line) => FocusRow[] {
  const { basis, view } = statement
  const columns: string[] = lineColumns(view)
  const tags = view.by.filter((column) => !['tenant', 'day', 'model', 'provider'].includes(column))
  const prices = new Map(statement.prices.map(({ price }) => [price.id, price]))
  const unit = minorUnit(basis)
  const isOurs = view.audience === null
  const billed = (minorUnits: bigint): string => withPoint(fixed(minorUnits, basis.digits))
  const [periods, tariffs] = [remembering<Facts>(), remembering<Tariff>()]

  return (line) => {
    const label: Labelled = (column) => line.labels[columns.indexOf(column)] || undefined
    const { month, rate } = line.part
    const period = periods(`${month} ${label('day')}`, () => periodFacts(statement, line, label('day')))
    const labelled = labelFacts(statement, label, tags)
    if (line.shared) {
      const amount = billed(line.amount)
      const own = {
        ChargeCategory: 'Adjustment',
        ChargeDescription: descriptionOf(line) as string,
        ...{ BilledCost: amount, EffectiveCost: amount, ListCost: amount, ContractedCost: amount },
        PricingCurrencyEffectiveCost: withPoint(plain(line.charge, CHARGE_PLACES)),
        x_CostUsd: isOurs ? withPoint(plain(sumOf(line.costs), 12)) : undefined,
        x_UnpricedCalls: line.counts[1],
      }
      return [[period, labelled, own]]
    }

    const found = skusOf(line, prices.get(label('price_id') ?? ''), prices.get(label('tool_price_id') ?? ''))
    const skus = found.length > 0 ? found : [{ ...NO_USAGE, count: line.counts[0] as number }]
    const terms = JSON.stringify([
      month,
      `${line.priced?.factor}`,
      label('provider'),
      label('model'),
      label('price_status'),
    ])
    const priced = skus.map((sku) => ({
      count: BigInt(sku.count),
      tariff: tariffs(`${terms}${sku.meter} ${sku.rate} ${sku.price?.id}`, () => tariffOf(line, sku, label, isOurs)),
    }))

    // Rates finer than a picodollar leave a speck between quantity times rate and the metered cost.
    const exacts = priced.map(({ count, tariff }) => exactCost(tariff.prices.contracted, count))
    const speck = line.charge * scaled(rate as string, RATE_PLACES) - sumOf(exacts)
    const amounts = roundShares(exacts.with(0, (exacts[0] as bigint) + speck), unit, line.amount)

    return priced.map(({ count, tariff }, index) => {
      const { one, ours, contractedUsd, contracted, list } = tariff.prices
      const times = ({ each, places }: UnitPrice): string => withPoint(plain(each * count, places))
      const amount = billed(amounts[index] as bigint)
      const own = {
        BilledCost: amount,
        EffectiveCost: amount,
        ConsumedQuantity: `${count}.0`,
        PricingQuantity: times(one),
        ListCost: times(list),
        ContractedCost: times(contracted),
        PricingCurrencyEffectiveCost: times(contractedUsd),
        x_CostUsd: isOurs ? times(ours) : undefined,
        x_UnpricedCalls: index === 0 ? line.counts[1] : 0,
      }
      return [period, labelled, tariff.facts, own]
    })
  }
}

function remembering<Value extends object>(): (key: string, make: () => Value) => Value {
  const known = new LRUCache<string, Value, () => Value>({ max: 5_000, memoMethod: (_, __, { context }) => context() })
  return (key, make) => known.memo(key, { context: make })
}

function periodFacts({ basis }: Statement, { part }: Line, day: string | undefined): Facts {
  const charged: Range = day === undefined ? part : rangeOfDay(day, part.timezone)
  return {
    BillingAccountType: 'Tenant',
    BillingCurrency: basis.currency,
    BillingPeriodStart: instant(basis.from),
    BillingPeriodEnd: instant(basis.to + 999),
    ChargePeriodStart: instant(Math.max(charged.from, part.from)),
    ChargePeriodEnd: instant(Math.min(charged.to, part.to) + 999),
    ChargeClass: part.adjustment ? 'Correction' : undefined,
    ChargeFrequency: 'Usage-Based',
    // A charge whose provider is not the issuer counts as paid to a third party, and must be billed at 0.
    InvoiceIssuerName: basis.issuer,
    ProviderName: basis.issuer,
    PricingCurrency: 'USD',
    ServiceCategory: 'AI and Machine Learning',
    ServiceSubcategory: 'Generative AI',
    x_UsageMonth: part.month,
    x_ExchangeRate: withPoint(part.rate as string),
  }
}

function labelFacts({ basis, close }: Statement, label: Labelled, tags: readonly string[]): Facts {
  const account = label('tenant') ?? UNATTRIBUTED
  const tagged = tags.filter(label).map((name) => [name, label(name)])
  return {
    BillingAccountId: account,
    BillingAccountName: account,
    InvoiceId: close ? `${close.month}-${account}` : undefined,
    PublisherName: label('provider') ?? basis.issuer,
    ServiceName: label('provider') ?? 'Agent usage',
    Tags: tagged.length > 0 ? JSON.stringify(Object.fromEntries(tagged)) : undefined,
    x_CostCenter: label('cost_centre'),
    x_BusinessPath: label('business_path'),
    x_AgentName: label('agent'),
    x_StepName: label('step'),
    x_ModelName: label('model'),
  }
}

function tariffOf(line: Line, sku: Sku, label: Labelled, isOurs: boolean): Tariff {
  const rate = line.part.rate as string
  const contractedUsd = new Big(sku.rate).times(plain(line.priced?.factor ?? AT_COST, MARKUP_PLACES + 2))
  // The catalogue's rate beside a tenant's own would give our margin away.
  const listUsd = isOurs ? new Big(sku.listRate) : contractedUsd
  const [contracted, list] = [contractedUsd.times(rate), listUsd.times(rate)]
  const priceOf = (price: Big): UnitPrice => {
    const places = Math.max(0, price.c.length - price.e - 1)
    return { each: scaled(price.toFixed(), places), places: places + Math.log10(perUnits(sku.meter)) }
  }
  return {
    facts: {
      ...skuFacts(line, sku, label),
      ListUnitPrice: decimal(list),
      ContractedUnitPrice: decimal(contracted),
      PricingCurrencyListUnitPrice: decimal(listUsd),
      PricingCurrencyContractedUnitPrice: decimal(contractedUsd),
    },
    prices: {
      one: priceOf(new Big(1)),
      ours: priceOf(new Big(sku.rate)),
      contractedUsd: priceOf(contractedUsd),
      contracted: priceOf(contracted),
      list: priceOf(list),
    },
  }
}

/** To `EXACT_PLACES` decimals. */
function exactCost({ each, places }: UnitPrice, count: bigint): bigint {
  const shift = 10n ** BigInt(Math.abs(EXACT_PLACES - places))
  return places <= EXACT_PLACES ? each * count * shift : roundHalfUp(each * count, shift)
}

function skuFacts(line: Line, { meter, price }: Sku, label: Labelled): Facts {
  const per = perUnits(meter)
  const unit = UNITS[per] as string
  const status = price ? 'Priced' : (PRICE_STATUSES[label('price_status') ?? ''] ?? 'Priced')
  const isTool = meter === 'tool_call'
  const product = (isTool ? price?.model : label('model')) ?? 'unknown'
  const skuId = [isTool ? 'tool' : (label('provider') ?? 'unknown'), product, meter].join('/')
  const what = `${meter.replaceAll('_', ' ')}${unit === 'Tokens' ? ' tokens' : ''}`
  const terms = price ? termsOf(price) : [status.toLowerCase()]
  return {
    ChargeCategory: 'Usage',
    ChargeDescription: [descriptionOf(line), `${product} ${what} (${terms.join(', ')})`].filter(Boolean).join(': '),
    ConsumedUnit: unit,
    PricingCategory: 'Standard',
    PricingUnit: per === 1 ? unit : `${per} ${unit}`,
    SkuId: skuId,
    SkuMeter: what,
    // Not the price's own id, which is a hash of our rates.
    SkuPriceId: [skuId, ...terms].join('/').replaceAll(' ', '-'),
    x_ServiceTier: price?.tier,
    x_PriceStatus: status,
  }
}

function termsOf({ tier, contextAbove, validFrom }: Price): string[] {
  return [tier, ...(contextAbove > 0 ? [`above ${contextAbove}`] : []), ...(validFrom ? [`from ${validFrom}`] : [])]
}

/** FOCUS has whole seconds. */
function instant(epochMs: number): string {
  return isoTime(epochMs - (epochMs % 1000))
}

function decimal(number: Big): string {
  return withPoint(number.toFixed())
}

/** Readers infer a column's type, and FOCUS wants decimals, not integers. */
function withPoint(number: string): string {
  return number.includes('.') ? number : `${number}.0`
}
