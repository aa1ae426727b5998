import { type BillFormat, type ChargeKind, quantitiesOf, scopeOf, tokenClassIn } from './format.ts'

/** The Costs API and the dashboard's CSV, which is the same fields flattened. */
export const openAiCosts: BillFormat = {
  name: 'OpenAI costs',
  recognises: (columns) => columns.has('amount_value') || columns.has('start_time', 'end_time', 'object'),
  date: ['start_time', 'start_time_iso'],
  end: 'end_time',
  amount: ['amount_value'],
  model: ['line_item'],
  currency: ['amount_currency'],
  itemOf(row) {
    const { model, kind } = readLineItem(row.text('line_item'))
    return {
      provider: 'openai',
      model,
      kind,
      tokens: quantitiesOf(kind, row.count('quantity')),
      scope: scopeOf('project', row.text('project_id')),
      identity: row.texts('line_item', 'organization_id', 'project_id', 'api_key_id', 'user_id', 'api_source'),
    }
  },
}

/** `gpt-5-mini, cached input`, perhaps after a tier and a bar; a model alone; or a tool's name. */
function readLineItem(text: string): { model: string; kind: ChargeKind } {
  const [name = '', ...rest] = text.slice(text.lastIndexOf('|') + 1).split(',')
  const model = name.trim()
  const kind = tokenClassIn(rest.join())
  if (kind) return { model, kind }
  return model === '' || /^\S*\d\S*$/.test(model) ? { model, kind: 'usage' } : { model: '', kind: 'fee' }
}
