import { stringify } from 'csv-stringify/sync'
import { CSV_OPTIONS } from '../../text/csv.ts'
import { linesOf } from '../statement/statement.ts'
import { focusRows } from './focus-rows.ts'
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
    yield stringify([columns])
    for (const lines of batches(linesOf(statement))) {
      yield stringify(
        lines.flatMap(rowsOf).map((row) => columns.map((column) => row[column])),
        CSV_OPTIONS,
      )
    }
  },
}
