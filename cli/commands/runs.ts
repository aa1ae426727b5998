import { type Command, Option } from 'commander'
import { parseResponse } from 'hono/client'
import type { RunCostRow, RunCosts } from '../../queries/runs/costs.ts'
import type { RunList, RunRow, RunSort } from '../../queries/runs/list.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCost } from '../../text/runs.ts'
import { displayDuration, displayTime } from '../../text/units.ts'
import { displayCount, plural, UNATTRIBUTED } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { asQuestion, command, type QuestionOptions } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { printPeriod } from '../output/period.ts'
import { figure, table, words } from '../output/table.ts'
import { aside, note, warning } from '../output/terminal.ts'

interface Options extends QuestionOptions {
  by: 'run' | 'session' | 'business_path' | 'route'
  sort?: RunSort
  order?: 'asc' | 'desc'
  minCost?: string
  minSteps?: string
  minSeconds?: string
  minErrors?: string
  limit?: string
  offset?: string
}

const RUN_FIELDS =
  'run session tenant business_type route start_time duration_ms runs steps errors calls unpriced_calls cost_usd'

export const runsCommand = asQuestion(
  command(
    'runs',
    'the dearest, longest or most failing runs, and cost per run',
    'runs --sort steps --where tenant=acme',
    'runs --by session --min-errors 1',
    'runs --by route --period 30d',
  ).addOption(
    new Option('--by <what>', 'list runs or sessions, or give cost per run by path or route')
      .choices(['run', 'session', 'business_path', 'route'])
      .default('run'),
  ),
)
  .addOption(new Option('--sort <measure>', 'default: cost').choices(['cost', 'steps', 'duration', 'errors', 'start']))
  .addOption(new Option('--order <direction>', 'default: desc').choices(['desc', 'asc']))
  .option('--min-cost <usd>', 'only those that cost at least this')
  .option('--min-steps <count>', 'only those with at least this many steps')
  .option('--min-seconds <count>', 'only those that took at least this long')
  .option('--min-errors <count>', 'only those with at least this many errors')
  .option('--limit <rows>', 'default: 20 in a table, otherwise 1,000')
  .option('--offset <rows>', 'skip this many rows')
  .action(async ({ format, by, minCost, minSteps, minSeconds, minErrors, ...rest }: Options, self: Command) => {
    const least = { min_cost: minCost, min_steps: minSteps, min_seconds: minSeconds, min_errors: minErrors }
    const query = { limit: format === 'table' ? '20' : '1000', ...rest, ...least }
    const asked = { format, ...rest }
    const hasLeast = Object.values(least).some((value) => value !== undefined)
    await withApi(self, async (api) => {
      if (by === 'run' || by === 'session')
        printRuns(asked, await parseResponse(api.runs.$get({ query: { ...query, group: by } })), hasLeast)
      else printCosts(asked, await parseResponse(api['run-costs'].$get({ query: { ...query, by } })))
    })
  })

function printRuns(asked: QuestionOptions, list: RunList, hasLeast: boolean): void {
  const { group, runs, total, timezone } = list
  const shown = `${displayCount(runs.length)} of ${plural(total.rows, group)}, which cost ${displayUsd(total.cost_usd)} in all.`
  const columns = [
    words<RunRow>(group, (row) => (group === 'session' && row.session) || row.run),
    words<RunRow>('Started', (row) => displayTime(row.start_time, timezone)),
    words<RunRow>('business_type', (row) => row.business_type ?? UNATTRIBUTED),
    words<RunRow>('tenant', (row) => row.tenant ?? UNATTRIBUTED),
    ...(group === 'session' ? [figure<RunRow>('Runs', (row) => displayCount(row.runs))] : []),
    figure<RunRow>('Steps', (row) => displayCount(row.steps)),
    figure<RunRow>('Errors', (row) => (row.errors > 0 ? displayCount(row.errors) : '')),
    figure<RunRow>('Duration', (row) => displayDuration(row.duration_ms)),
    figure<RunRow>('Cost', (row) => displayCost(row.cost_usd, row.unpriced_calls)),
  ]
  printPeriod(asked, list, {
    title: group === 'run' ? 'Runs' : 'Sessions',
    ifEmpty: hasLeast ? `No ${group} here reaches the --min values.` : undefined,
    csv: () => ({ columns: RUN_FIELDS.split(' '), records: runs }),
    table: () => [
      table(columns, runs),
      aside(`${shown} Open one with spanledger run ID.`),
      unpricedNote(total.unpriced_calls),
    ],
  })
  if (asked.format === 'csv' && runs.length < total.rows) note(`${shown} Raise --limit for more.`)
}

function printCosts(asked: QuestionOptions, costs: RunCosts): void {
  const { by, rows, total_rows } = costs
  const money = (title: string, key: keyof RunCostRow & `${string}_usd`) =>
    figure<RunCostRow>(title, (row) => displayCost(row[key], row.unpriced_runs))
  const columns = [
    words<RunCostRow>(by, (row) => row[by] ?? UNATTRIBUTED),
    figure<RunCostRow>('Runs', (row) => displayCount(row.runs)),
    money('Mean', 'mean_usd'),
    money('Median', 'median_usd'),
    money('p95', 'p95_usd'),
    money('Total', 'cost_usd'),
  ]
  printPeriod(asked, costs, {
    title: `Cost per run by ${by}`,
    csv: () => ({
      columns: [by, 'runs', 'unpriced_runs', 'mean_usd', 'median_usd', 'p95_usd', 'cost_usd'],
      records: rows,
    }),
    table: () => [
      table(columns, rows),
      rows.length < total_rows && aside(`${rows.length} of ${plural(total_rows, 'row')}. Raise --limit for more.`),
      rows.some((row) => row.unpriced_runs > 0) &&
        warning('Some runs have unpriced calls, which these figures leave out. Run spanledger doctor for the fix.'),
    ],
  })
}
