import { type BillFormat, type ChargeKind, scopeOf, tokenClassIn } from './format.ts'

function kindOf(costType: string, tokenType: string): ChargeKind {
  return costType === '' || /^token/i.test(costType) ? (tokenClassIn(tokenType) ?? 'usage') : 'fee'
}

export const anthropicCostReport: BillFormat = {
  name: 'Anthropic cost report',
  recognises: (columns) => columns.has('starting_at', 'ending_at'),
  date: ['starting_at'],
  end: 'ending_at',
  amount: ['amount'],
  model: ['model'],
  currency: ['currency'],
  inCents: true,
  itemOf: (row) => ({
    provider: 'anthropic',
    model: row.text('model'),
    kind: kindOf(row.text('cost_type'), row.text('token_type')),
    // The default workspace has no id here, so it cannot be told from a report on all workspaces.
    scope: scopeOf('workspace', row.text('workspace_id')),
    identity: row.texts('model', 'cost_type', 'token_type', 'workspace_id'),
  }),
}

/** Its pages are cut by rows, so one day can be spread over several. */
export const anthropicAnalytics: BillFormat = {
  name: 'Anthropic analytics',
  recognises: (columns) => columns.has('starting_at', 'cost_amount'),
  date: ['starting_at'],
  end: 'ending_at',
  amount: ['cost_amount'],
  model: ['group_model'],
  currency: ['cost_currency'],
  inCents: true,
  itemOf: (row) => ({
    provider: 'anthropic',
    model: row.text('group_model'),
    kind: kindOf(row.text('group_cost_type'), row.text('group_token_type')),
    scope: scopeOf('workspace', row.text('group_workspace_id')),
    identity: row.texts(...row.columns.startingWith('group')),
  }),
}

export const anthropicConsole: BillFormat = {
  name: 'Anthropic console',
  recognises: (columns) => columns.has('usage_date_utc', 'cost_usd'),
  date: ['usage_date_utc'],
  amount: ['cost_usd'],
  model: ['model'],
  itemOf: (row) => ({
    provider: 'anthropic',
    model: row.text('model'),
    kind: kindOf(row.text('cost_type'), row.text('token_type')),
    scope: scopeOf('workspace name', row.text('workspace')),
    identity: { key: row.text('api_key_id', 'api_key'), ...row.texts('model', 'cost_type', 'token_type') },
  }),
}
