import { modelKey } from '../model-names.ts'
import { type BillFormat, scopeOf } from './format.ts'

const DATE = ['date', 'day', 'usage_date', 'date_utc', 'timestamp', 'created_at', 'start_time', 'time', 'datum', '日期']
const MODEL = ['model', 'model_name', 'model_id', 'modell', '模型']
/** Cost comes before amount, which beside it is a quantity. A bare "total" may as well be tokens. */
const AMOUNT = [
  'billed_cost',
  'total_cost',
  'cost',
  'amount',
  'spend',
  'charge',

  'usd',
  'betrag',
  '金额',
  '费用',
]

/** Any table with a date and an amount. */
export const plainTable: BillFormat = {
  name: 'plain table',
  recognises: (columns) => [DATE, AMOUNT].every((names) => names.some((name) => columns.has(name))),
  date: DATE,
  amount: AMOUNT,
  model: MODEL,
  currency: ['currency', 'currency_code', 'währung', '币种'],
  itemOf(row) {
    const model = row.text(...MODEL)
    return {
      provider: row.text('provider', 'vendor'),
      model,
      kind: 'usage',
      tokens: {
        prompt: row.count('prompt_tokens', 'input_tokens'),
        cache: 0,
        output: row.count('completion_tokens', 'output_tokens'),
      },
      scope: scopeOf('column', row.text('account', 'account_id', 'project', 'project_id', 'workspace')),
      identity: { model: modelKey(model) },
    }
  },
}
