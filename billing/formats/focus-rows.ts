import Big from 'big.js'
import { MARKUP_PLACES } from '../../config/sections/billing.ts'
import { sumOf } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import { isoTime, type Range, rangeOfDay } from '../../schema/calendar.ts'
import { UNATTRIBUTED } from '../../text/words.ts'
import type { Line } from '../statement/account.ts'
import { lineColumns } from '../statement/gather.ts'
import { fixed, plain, roundShares, scaled } from '../statement/rounding.ts'
import { minorUnit, type Statement } from '../statement/statement.ts'
import { AT_COST, CHARGE_PLACES, EXACT_PLACES } from '../statement/terms.ts'
import { descriptionOf } from './columns.ts'
import { perUnits, type Sku, skusOf } from './skus.ts'

export type FocusRow = Record<string, string | number | undefined>

const PRICE_STATUSES: Record<string, string> = { reported: 'Reported', unknown_model: 'Unpriced', no_usage: 'Unpriced' }
const UNITS = { 1: 'Units', 1000: 'Requests', 1000000: 'Tokens' } as Record<number, string>
/** Calls that have neither tokens nor a price are still stated. */
const NO_USAGE: Sku = { meter: 'request', price: undefined, count: 0, rate: '0', listRate: '0' }

/** Turns each line of a statement into its FOCUS rows. */
export function focusRows(statement: Statement): (line: Line) => FocusRow[] {
  const { basis, view } = statement
  const columns: string[] = lineColumns(view)
  const prices = new Map(statement.prices.map(({ price }) => [price.id, price]))
  const unit = minorUnit(basis)
  const isOurs = view.audience === null
  const billed = (minorUnits: bigint): string => withPoint(fixed(minorUnits, basis.digits))

  return (line) => {
    const label = (column: string): string | undefined => line.labels[columns.indexOf(column)] || undefined
    const rate = line.part.rate as string
    const base = lineFacts(statement, line, label)
    if (line.shared) {
      const amount = billed(line.amount)
      return [
        {
          ...base,
          ChargeCategory: 'Adjustment',
          ChargeDescription: descriptionOf(line) as string,
          ...{ BilledCost: amount, EffectiveCost: amount, ListCost: amount, ContractedCost: amount },
          PricingCurrencyEffectiveCost: withPoint(plain(line.charge, CHARGE_PLACES)),
          x_CostUsd: isOurs ? withPoint(plain(sumOf(line.costs), 12)) : undefined,
          x_UnpricedCalls: line.counts[1],
        },
      ]
    }

    const found = skusOf(line, prices.get(label('price_id') ?? ''), prices.get(label('tool_price_id') ?? ''))
    const skus = found.length > 0 ? found : [{ ...NO_USAGE, count: line.counts[0] as number }]
    const factor = plain(line.priced?.factor ?? AT_COST, MARKUP_PLACES + 2)
    const priced = skus.map((sku) => {
      const quantity = new Big(sku.count).div(perUnits(sku.meter))
      const contractedUsd = new Big(sku.rate).times(factor)
      // The catalogue's rate beside a tenant's own would give our margin away.
      const listUsd = isOurs ? new Big(sku.listRate) : contractedUsd
      const contracted = contractedUsd.times(rate)
      return { sku, quantity, contractedUsd, listUsd, contracted, cost: contracted.times(quantity) }
    })

    // Rates finer than a picodollar leave a speck between quantity times rate and the metered cost.
    const exacts = priced.map(({ cost }) => scaled(cost.toFixed(EXACT_PLACES), EXACT_PLACES))
    const speck = scaled(new Big(plain(line.charge, CHARGE_PLACES)).times(rate).toFixed(), EXACT_PLACES) - sumOf(exacts)
    const amounts = roundShares(exacts.with(0, (exacts[0] as bigint) + speck), unit, line.amount)

    return priced.map(({ sku, quantity, contractedUsd, listUsd, contracted, cost }, index) => ({
      ...base,
      ...skuFacts(line, sku, label),
      BilledCost: billed(amounts[index] as bigint),
      EffectiveCost: billed(amounts[index] as bigint),
      PricingQuantity: decimal(quantity),
      ListUnitPrice: decimal(listUsd.times(rate)),
      ListCost: decimal(listUsd.times(rate).times(quantity)),
      ContractedUnitPrice: decimal(contracted),
      ContractedCost: decimal(cost),
      PricingCurrencyListUnitPrice: decimal(listUsd),
      PricingCurrencyContractedUnitPrice: decimal(contractedUsd),
      PricingCurrencyEffectiveCost: decimal(contractedUsd.times(quantity)),
      x_CostUsd: isOurs ? decimal(quantity.times(sku.rate)) : undefined,
      x_UnpricedCalls: index === 0 ? line.counts[1] : 0,
    }))
  }
}

type Labelled = (column: string) => string | undefined

function lineFacts({ basis, view, close }: Statement, line: Line, label: Labelled): FocusRow {
  const { part } = line
  const account = label('tenant') ?? UNATTRIBUTED
  const day = label('day')
  const charged: Range = day === undefined ? part : rangeOfDay(day, part.timezone)
  const tags = view.by.filter((column) => !['tenant', 'day', 'model', 'provider'].includes(column) && label(column))
  return {
    BillingAccountId: account,
    BillingAccountName: account,
    BillingAccountType: 'Tenant',
    BillingCurrency: basis.currency,
    BillingPeriodStart: instant(basis.from),
    BillingPeriodEnd: instant(basis.to + 999),
    ChargePeriodStart: instant(Math.max(charged.from, part.from)),
    ChargePeriodEnd: instant(Math.min(charged.to, part.to) + 999),
    ChargeClass: part.adjustment ? 'Correction' : undefined,
    ChargeFrequency: 'Usage-Based',
    InvoiceId: close ? `${close.month}-${account}` : undefined,
    // A charge whose provider is not the issuer counts as paid to a third party, and must be billed at 0.
    InvoiceIssuerName: basis.issuer,
    ProviderName: basis.issuer,
    PublisherName: label('provider') ?? basis.issuer,
    PricingCurrency: 'USD',
    ServiceCategory: 'AI and Machine Learning',
    ServiceSubcategory: 'Generative AI',
    ServiceName: label('provider') ?? 'Agent usage',
    Tags: tags.length > 0 ? JSON.stringify(Object.fromEntries(tags.map((name) => [name, label(name)]))) : undefined,
    x_UsageMonth: part.month,
    x_CostCenter: label('cost_centre'),
    x_BusinessPath: label('business_path'),
    x_AgentName: label('agent'),
    x_StepName: label('step'),
    x_ModelName: label('model'),
    x_ExchangeRate: withPoint(part.rate as string),
  }
}

function skuFacts(line: Line, { meter, price, count }: Sku, label: Labelled): FocusRow {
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
    ConsumedQuantity: `${count}.0`,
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
