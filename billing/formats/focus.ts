import { linesOf } from '../statement/statement.ts'
import { csvField } from './csv.ts'
import { type FocusRow, focusRows } from './focus-rows.ts'
import { batches, type Format } from './format.ts'

/** Every column of FOCUS 1.2. Those that do not apply stay empty, as rules of other columns refer to them. */
const SPECIFIED = `
  AvailabilityZone BilledCost BillingAccountId BillingAccountName BillingAccountType BillingCurrency BillingPeriodEnd
  BillingPeriodStart CapacityReservationId CapacityReservationStatus ChargeCategory ChargeClass ChargeDescription
  ChargeFrequency ChargePeriodEnd ChargePeriodStart CommitmentDiscountCategory CommitmentDiscountId
  CommitmentDiscountName CommitmentDiscountQuantity CommitmentDiscountStatus CommitmentDiscountType
  CommitmentDiscountUnit ConsumedQuantity ConsumedUnit ContractedCost ContractedUnitPrice EffectiveCost InvoiceId
  InvoiceIssuerName ListCost ListUnitPrice PricingCategory PricingCurrency PricingCurrencyContractedUnitPrice
  PricingCurrencyEffectiveCost PricingCurrencyListUnitPrice PricingQuantity PricingUnit ProviderName PublisherName
  RegionId RegionName ResourceId ResourceName ResourceType ServiceCategory ServiceName ServiceSubcategory SkuId SkuMeter
  SkuPriceDetails SkuPriceId SubAccountId SubAccountName SubAccountType Tags`

const CUSTOM = `
  x_UsageMonth x_CostCenter x_BusinessPath x_AgentName x_StepName x_ModelName x_ServiceTier x_PriceStatus
  x_UnpricedCalls x_ExchangeRate`

const COLUMNS = (SPECIFIED + CUSTOM).trim().split(/\s+/)

/** FinOps FOCUS 1.2: a row for each day, label and thing that has a unit price. */
export const focus: Format = {
  extension: 'focus.csv',
  contentType: 'text/csv; charset=utf-8',
  prices: 'split',
  grouping: (chosen) => [
    'tenant',
    'day',
    ...(chosen ?? (['cost_centre', 'business_path', 'agent', 'step'] as const)),
    'provider',
    'model',
  ],
  *write(statement) {
    const columns = statement.view.audience === null ? [...COLUMNS, 'x_CostUsd'] : COLUMNS
    const rowsOf = focusRows(statement)
    const write = rowWriter(columns)
    yield `${columns.join()}\n`
    for (const lines of batches(linesOf(statement)))
      yield lines.map((line) => rowsOf(line).map(write).join('')).join('')
  },
}

/** Most cells are the same as in the row before, and are left as they were written. */
function rowWriter(columns: readonly string[]): (row: FocusRow) => string {
  const positions = new Map(columns.map((name, position) => [name, position]))
  const fields = columns.map(() => '')
  let last: FocusRow = []
  return (row) => {
    if (row.length !== last.length) {
      fields.fill('')
      last = []
    }
    for (const [index, facts] of row.entries()) {
      if (facts === last[index]) continue
      for (const name in facts) {
        const position = positions.get(name)
        if (position !== undefined) fields[position] = csvField(facts[name])
      }
    }
    last = row
    return `${fields.join()}\n`
  }
}
