import { Argument, type Command } from 'commander'
import { type InferResponseType, parseResponse } from 'hono/client'
import colors from 'picocolors'
import { UserError } from '../../config/errors.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, displayPercent, displayPeriod, plural } from '../../text/words.ts'
import type { Client } from '../client.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption, type PeriodOptions, withPeriod } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { type Format, print } from '../output/print.ts'
import { table } from '../output/table.ts'
import { aside, heading, warning } from '../output/terminal.ts'

type AlertList = InferResponseType<Client['alerts']['$get'], 200>
type Budgets = InferResponseType<Client['budgets']['$get'], 200>
type Budget = Budgets['budgets'][number]
type BudgetRow = Budget & Budget['lines'][number]
type Tested = AlertList['webhooks'][number]

interface Options extends FormatOptions, PeriodOptions {
  rule?: AlertList['alerts'][number]['rule']
  limit?: string
}

const SHOWN = { alerts: '25', tenantsBesideAlerts: '5' }
const ALERT_COLUMNS = 'at rule status tenant run subject value threshold summary url id'.split(' ')
const BUDGET_COLUMNS = 'name tenant period from to amount_usd spent_usd forecast_usd state unpriced_calls'.split(' ')
const STATE_COLOURS = { on_track: colors.green, at_risk: colors.yellow, over: colors.red }

export const alertsCommand = withPeriod(
  command(
    'alerts',
    "alerts, and the budgets' progress",
    'alerts',
    'alerts --rule tool_failures --period last-month',
    'alerts budgets --format csv',
    'alerts test',
  ).addArgument(
    new Argument('[what]', 'budgets alone, or a test message to each webhook').choices(['budgets', 'test']),
  ),
  '30d',
)
  .option('--rule <rule>', 'only the alerts of one rule, such as steps_per_run or budget')
  .option('--limit <rows>', 'how many alerts, or tenants of a budget, to list')
  .addOption(formatOption())
  .action((what: 'budgets' | 'test' | undefined, { format, ...request }: Options, self: Command) =>
    withApi(self, async (api) => {
      if (what === 'test') return sendTest(api, format)
      if (what === undefined) return listAlerts(api, format, request)
      const answer = await parseResponse(api.budgets.$get({ query: { limit: request.limit ?? allFor(format) } }))
      print(format, {
        json: answer,
        csv: () => ({ columns: BUDGET_COLUMNS, records: rowsOf(answer) }),
        table: () => budgetBlocks(answer),
      })
    }),
  )

/** A file is expected to be whole. */
function allFor(format: Format): string | undefined {
  return format === 'table' ? undefined : '1000000'
}

async function listAlerts(api: Client, format: Format, request: Omit<Options, 'format'>): Promise<void> {
  const [list, budgets] = await Promise.all([
    parseResponse(api.alerts.$get({ query: { limit: allFor(format) ?? SHOWN.alerts, ...request } })),
    parseResponse(api.budgets.$get({ query: { limit: format === 'json' ? undefined : SHOWN.tenantsBesideAlerts } })),
  ])
  print(format, {
    json: { ...list, budgets: budgets.budgets },
    csv: () => ({ columns: ALERT_COLUMNS, records: list.alerts }),
    table: () => [...(request.rule ? [] : budgetBlocks(budgets)), ...alertBlocks(list)],
  })
}

function alertBlocks(list: AlertList): string[] {
  const { alerts, total, timezone, counts, webhooks } = list
  const clock = new Intl.DateTimeFormat('sv-SE', { timeZone: timezone, dateStyle: 'short', timeStyle: 'short' })
  const tally = Object.entries(counts).map(([rule, count]) => `${rule} ${displayCount(count)}`)
  const notes = [
    tally.length > 0 && aside(`By rule: ${tally.join(', ')}.`),
    total > alerts.length && aside(`These are the newest of ${displayCount(total)}; see more with --rule or --limit.`),
    alerts.some(({ status }) => status === 'history') && aside('History is found in past data, and never delivered.'),
    alerts.some(({ run }) => run) && aside('Open a run with spanledger run ID.'),
    ...webhooks.map(({ name, failure }) => failure && warning(`The webhook ${name} is failing: ${failure}`)),
  ]
  const rows = table<AlertList['alerts'][number]>(
    [
      { title: 'When', cell: ({ at }) => clock.format(new Date(at)) },
      { title: 'Status', cell: ({ status }) => status },
      { title: 'Run', cell: ({ run }) => run ?? '' },
      { title: 'Alert', cell: ({ summary }) => summary.replaceAll('\n', ' ') },
    ],
    alerts,
  )
  return [
    `${heading('Alerts')}  ${aside(`${displayPeriod(list, timezone)} (${timezone})`)}`,
    alerts.length > 0 ? rows : 'No alerts in this period. For older data, try --period all.',
    notes.filter(Boolean).join('\n'),
  ]
}

function rowsOf({ budgets }: Budgets): BudgetRow[] {
  return budgets.flatMap((budget) => budget.lines.map((line) => ({ ...budget, ...line })))
}

function budgetBlocks(answer: Budgets): string[] {
  if (answer.budgets.length === 0) return [aside('No budgets. Add some under budgets in the settings file.')]
  const rows = rowsOf(answer)
  const notes = answer.budgets.map(({ name, problem, per_tenant, lines, line_count, over_count }) => {
    if (problem) return warning(`${name}: ${problem}`)
    const rest = line_count > lines.length ? ' See them all with spanledger alerts budgets --format csv.' : ''
    return per_tenant && aside(`${name}: ${displayCount(over_count)} of ${plural(line_count, 'tenant')} over.${rest}`)
  })
  const unpriced = rows.reduce((most, row) => Math.max(most, row.unpriced_calls), 0)
  const progress = table<BudgetRow>(
    [
      { title: 'Budget', cell: ({ name }) => name },
      { title: 'Tenant', cell: ({ tenant }) => tenant ?? '' },
      { title: 'Period', cell: (row) => displayPeriod(row, answer.timezone) },
      { title: 'Spent', figures: true, cell: ({ spent_usd }) => displayUsd(spent_usd) },
      { title: 'Of', figures: true, cell: ({ amount_usd }) => displayUsd(amount_usd) },
      { title: 'Used', figures: true, cell: ({ used }) => displayPercent(used) },
      { title: 'Forecast', figures: true, cell: ({ forecast_usd }) => (forecast_usd ? displayUsd(forecast_usd) : '') },
      {
        title: 'State',
        cell: ({ state }) => state.replace('_', ' '),
        style: (text, { state }) => STATE_COLOURS[state](text),
      },
    ],
    rows,
  )
  return [heading('Budgets'), progress, [...notes, unpricedNote(unpriced)].filter(Boolean).join('\n')]
}

async function sendTest(api: Client, format: Format): Promise<void> {
  const answer = await parseResponse(api.alerts.test.$post())
  const columns = [
    { title: 'Webhook', cell: ({ name }: Tested) => name },
    { title: 'Result', cell: ({ failure }: Tested) => failure ?? 'delivered' },
  ]
  print(format, {
    json: answer,
    csv: () => ({ columns: ['name', 'format', 'failure'], records: answer.webhooks }),
    table: () => [table(columns, answer.webhooks)],
  })
  const failed = answer.webhooks.filter(({ failure }) => failure !== null).length
  if (failed > 0) throw new UserError(`The test message did not reach ${plural(failed, 'webhook')}.`)
}
