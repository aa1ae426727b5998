import Big from 'big.js'

type Row = Record<string, string>

const words = (text: string) => text.trim().split(/\s+/)

const NEVER_NULL = words(`
  BilledCost BillingAccountId BillingAccountType BillingCurrency BillingPeriodEnd BillingPeriodStart ChargeCategory
  ChargeDescription ChargeFrequency ChargePeriodEnd ChargePeriodStart ContractedCost EffectiveCost InvoiceIssuerName ListCost
  PricingCurrency PricingCurrencyEffectiveCost ProviderName PublisherName ServiceCategory ServiceName ServiceSubcategory`)
const ON_USAGE = words(`
  ConsumedQuantity ConsumedUnit ContractedUnitPrice ListUnitPrice PricingCategory PricingQuantity PricingUnit SkuId
  SkuPriceId PricingCurrencyContractedUnitPrice PricingCurrencyListUnitPrice`)

/** The requirements of FOCUS 1.2 that a row breaks. */
export function brokenRules(row: Row) {
  const names = Object.keys(row)
  const filled = (pattern: RegExp) => names.filter((name) => pattern.test(name) && row[name] !== '')
  const isProduct = (price: string, cost: string) => new Big(row[price]).times(row.PricingQuantity).eq(row[cost])
  const firstCustom = names.findIndex((name) => name.startsWith('x_'))
  const isUsage = row.ChargeCategory === 'Usage'
  const rules = {
    'mandatory columns are present': ['BillingAccountName', 'ChargeClass'].every((name) => name in row),
    'mandatory values are not null': NEVER_NULL.every((name) => row[name]),
    'usage has a SKU, quantities and prices, and nothing else has': ON_USAGE.every((name) => !!row[name] === isUsage),
    'custom columns come last, in PascalCase': names.slice(firstCustom).every((name) => /^x_[A-Z]\w{1,47}$/.test(name)),
    'numbers are decimals': filled(/^[A-Z].*(Cost|UnitPrice|Quantity)$/).every((name) =>
      /^-?\d+\.\d+$/.test(row[name]),
    ),
    'unit prices are not negative': filled(/UnitPrice$/).every((name) => !row[name].startsWith('-')),
    'times are UTC': filled(/Period/).every((name) => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(row[name])),
    'periods end after they start': row.ChargePeriodStart < row.ChargePeriodEnd,
    'units have the unit format': filled(/Unit$/).every((name) => /^(\d+ )?[A-Z][a-z]+s$/.test(row[name])),
    'categories are allowed values': ['Usage', 'Adjustment'].includes(row.ChargeCategory),
    'only a correction lies before its billing period':
      row.ChargeClass === (row.ChargePeriodStart < row.BillingPeriodStart ? 'Correction' : ''),
    'price times quantity is cost':
      !isUsage || (isProduct('ListUnitPrice', 'ListCost') && isProduct('ContractedUnitPrice', 'ContractedCost')),
    'a charge without a price lists what it bills': isUsage || row.ListCost === row.BilledCost,
    'only the issuer bills': row.ProviderName === row.InvoiceIssuerName || Number(row.BilledCost) === 0,
    'tags are a flat object': Object.values(JSON.parse(row.Tags || '{}')).every((value) => typeof value === 'string'),
  }
  return Object.entries(rules).flatMap(([rule, holds]) => (holds ? [] : `${rule}: ${row.ChargeDescription}`))
}
