import type { Row } from '../reading/row.ts'
import { type BillFormat, quantitiesOf, scopeOf, tokenClassIn } from './format.ts'

const MARKETPLACE_TOKENS = /MP:.*token/i
/** `USE1-NovaPro-input-tokens`: the model lies between the region and the kind of token. */
const NAMED_USAGE = /^(?:[A-Z]{2,4}\d-|EU-)?(.+?)(?:-mantle)?-(?:input|output|cache)-/
const TOKENS_PER_UNIT: Record<string, number> = { '': 1, k: 1e3, m: 1e6 }

/** AWS's Cost and Usage Report. Column names match in both versions once punctuation is ignored. */
export const awsCur: BillFormat = {
  name: 'AWS cost and usage report',
  recognises: (columns) => columns.has('line_item_usage_start_date', 'line_item_usage_type'),
  date: ['line_item_usage_start_date'],
  end: 'line_item_usage_end_date',
  amount: ['line_item_net_unblended_cost', 'line_item_unblended_cost'],
  amountFallsBack: true,
  model: ['line_item_usage_type'],
  currency: ['line_item_currency_code'],
  isRelevant(row) {
    const usageType = row.text('line_item_usage_type')
    const product = row.text('line_item_product_code') + productName(row)
    if (/bedrock/i.test(product)) return true
    return product === '' ? /token/i.test(usageType) : MARKETPLACE_TOKENS.test(usageType)
  },
  // A billing period starts on the first of a month, so the other number of its date is the month.
  fitsDate(row, epochMs) {
    const [first, second] = row.text('bill_billing_period_start_date').split(/\D/, 2).map(Number)
    return new Date(epochMs).getUTCMonth() + 1 === (first === 1 ? second : first)
  },
  itemOf(row) {
    const usageType = row.text('line_item_usage_type')
    const isUsage = /^(|.*usage)$/i.test(row.text('line_item_line_item_type'))
    const kind = (isUsage && /token/i.test(usageType) && tokenClassIn(usageType)) || 'fee'
    const unit = /^1?\s?([km]?)\s?tokens/i.exec(row.text('pricing_unit'))?.[1]?.toLowerCase()
    return {
      provider: 'aws',
      model: kind === 'fee' ? '' : modelOf(row, usageType),
      kind,
      tokens: quantitiesOf(kind, row.count('line_item_usage_amount') * (TOKENS_PER_UNIT[unit ?? 'none'] ?? 0)),
      scope: scopeOf('account', accountOf(row)),
      identity: row.texts(
        'line_item_usage_type',
        'line_item_line_item_type',
        'line_item_product_code',
        'line_item_operation',
        'line_item_resource_id',
        'line_item_iam_principal',
        'resource_tags',
      ),
    }
  },
}

function modelOf(row: Row, usageType: string): string {
  if (!MARKETPLACE_TOKENS.test(usageType)) return NAMED_USAGE.exec(usageType)?.[1] ?? ''
  return productName(row).replace(/ ?\(Amazon Bedrock Edition\)$/i, '')
}

/** A column of its own, or an entry of the `product` map, as JSON or as Athena's `{key=value, …}`. */
function productName(row: Row): string {
  const own = row.text('product_product_name', 'product_name')
  return own || (/\bproduct_name"?\s?[:=]\s?"?([^",}]*)/.exec(row.text('product'))?.[1] ?? '')
}

/** A spreadsheet saves 123456789012 as 1.23457E+11, so only six digits can be relied on. */
function accountOf(row: Row): string {
  const id = row.text('line_item_usage_account_id')
  return id && row.count('line_item_usage_account_id').toPrecision(6)
}
