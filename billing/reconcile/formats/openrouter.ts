import { DAY_MS } from '../../../schema/calendar.ts'
import type { BillFormat } from './format.ts'

// Usage on the customer's own provider key has columns of its own. It is left out, as that provider bills for it.

export const openRouterRequests: BillFormat = {
  name: 'OpenRouter activity',
  recognises: (columns) => columns.has('generation_id', 'created_at', 'cost_total'),
  date: ['created_at'],
  amount: ['cost_total'],
  model: ['model_permaslug'],
  perRequest: true,
  // The id holds the time of the request: gen-1788250502-…
  fitsDate: (row, epochMs) => Math.abs(Number(row.text('generation_id').split('-')[1]) * 1000 - epochMs) < DAY_MS,
  itemOf: (row) => ({
    provider: 'openrouter',
    model: row.text('model_permaslug'),
    kind: 'usage',
    tokens: {
      prompt: row.count('tokens_prompt'),
      cache: row.count('tokens_cached'),
      output: row.count('tokens_completion'),
    },
    scope: '',
    identity: row.texts('generation_id'),
  }),
}

export const openRouterDays: BillFormat = {
  name: 'OpenRouter daily activity',
  recognises: (columns) => columns.has('date', 'slug', 'usage'),
  date: ['date'],
  amount: ['usage'],
  model: ['slug'],
  itemOf: (row) => ({
    provider: 'openrouter',
    model: row.text('slug'),
    kind: 'usage',
    tokens: { prompt: row.count('prompt_tokens'), cache: 0, output: row.count('completion_tokens') },
    scope: '',
    identity: row.texts('slug'),
  }),
}
