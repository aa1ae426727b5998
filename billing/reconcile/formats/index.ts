import { UserError } from '../../../config/errors.ts'
import type { Columns } from '../reading/columns.ts'
import { anthropicAnalytics, anthropicConsole, anthropicCostReport } from './anthropic.ts'
import { awsCur } from './aws-cur.ts'
import type { BillFormat } from './format.ts'
import { openAiCosts } from './openai.ts'
import { openRouterDays, openRouterRequests } from './openrouter.ts'
import { plainTable } from './plain.ts'

/** The first to recognise a header reads the file. */
const FORMATS = [
  openAiCosts,
  anthropicAnalytics,
  anthropicCostReport,
  anthropicConsole,
  awsCur,
  openRouterRequests,
  openRouterDays,
  plainTable,
]

/** Exports of tokens without money: a column that marks each, and the export to take instead. */
const TOKENS_ONLY: [column: string, provider: string, instead: string][] = [
  ['num_model_requests', 'OpenAI', "the dashboard's cost export, or GET /v1/organization/costs?group_by=line_item"],
  ['usage_input_tokens_no_cache', 'Anthropic', "the CSV of the console's Cost page"],
  ['uncached_input_tokens', 'Anthropic', 'GET /v1/organizations/cost_report?group_by[]=description'],
  ['usage_uncached_input_tokens', 'Anthropic', 'GET /v1/organizations/analytics/cost'],
]

export function formatOf(columns: Columns): BillFormat | undefined {
  const format = FORMATS.find((each) => each.recognises(columns))
  if (format?.amount.some((name) => columns.has(name))) return format
  const [, provider, instead] = TOKENS_ONLY.find(([column]) => columns.has(column)) ?? []
  if (provider === undefined) return format
  throw new UserError(`This is ${provider}'s usage export, which has tokens but no money. Take ${instead} instead.`)
}

export function isPerRequest(formatName: string): boolean {
  return FORMATS.some(({ name, perRequest }) => name === formatName && perRequest)
}

export function unknownFormat(): UserError {
  return new UserError(
    'No header with a date and an amount was found. Give a cost export of OpenAI, Anthropic, AWS or OpenRouter, ' +
      'or a CSV with the columns date, model and amount. JSON must have nothing before its first bracket.',
  )
}
