import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { Finding } from '../../queries/waste/findings.ts'
import type { WasteReport } from '../../queries/waste/report.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCost } from '../../text/runs.ts'
import { displayCount, displayPercent, plural, UNATTRIBUTED } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { asQuestion, command, type QuestionOptions } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { printPeriod } from '../output/period.ts'
import { fields, figure, table, words } from '../output/table.ts'
import { aside, heading, note, printable, warning } from '../output/terminal.ts'

interface Options extends QuestionOptions {
  kind?: string
  run?: string
  limit?: string
  offset?: string
}

const MOST_CAUSES = 20
const FIELDS =
  'kind run business_path agent tenant start_time wasted_usd knock_on_usd run_cost_usd unpriced evidence fix'

export const wasteCommand = asQuestion(
  command(
    'waste',
    'runs that cost more than their baseline, in dollars',
    'waste',
    'waste --kind runaway_loop,retries --period 30d --format csv',
    'waste --run run_0003',
  ),
)
  .option('--kind <kinds>', 'only these kinds of waste, separated by commas')
  .option('--run <id>', 'only this run, trace or session')
  .option('--limit <findings>', 'default: 5 in a table, otherwise 1,000')
  .option('--offset <findings>', 'skip this many findings')
  .action(async ({ format, ...request }: Options, self: Command) => {
    const query = { ...(format === 'table' && { limit: '5' }), ...request }
    await withApi(self, async (api) => {
      const report: WasteReport = await parseResponse(api.waste.$get({ query }))
      const { findings, total, notes } = report
      const more =
        findings.length < total.findings &&
        `${displayCount(findings.length)} of ${plural(total.findings, 'finding')}. Raise --limit for more.`
      printPeriod({ format, ...request }, report, {
        title: 'Silent waste',
        csv: () => ({ columns: FIELDS.split(' '), records: findings }),
        table: () => [
          ...(total.findings > 0 ? body(report) : [report.baselines.length > 0 && 'No run departs from its baseline.']),
          more && aside(more),
          notes.map(warning).join('\n'),
          unpricedNote(total.unpriced_calls),
        ],
      })
      if (format === 'csv') for (const text of [...notes, more]) if (text) note(text)
    })
  })

function body({ total, causes, findings }: WasteReport): (string | false)[] {
  const share = Number(total.wasted_usd) / Number(total.cost_usd)
  const ofSpend = share <= 1 ? `, ${displayPercent(share)} of the ${displayUsd(total.cost_usd)} spent` : ''
  const shown = causes.slice(0, MOST_CAUSES)
  return [
    `About ${displayUsd(total.wasted_usd)} was wasted in ${plural(total.runs, 'run')}${ofSpend}.`,
    table<WasteReport['causes'][number]>(
      [
        words('Cause', (cause) => cause.kind),
        words('business_path', (cause) => cause.business_path ?? UNATTRIBUTED),
        words('agent', (cause) => cause.agent ?? UNATTRIBUTED),
        figure('Runs', (cause) => displayCount(cause.findings)),
        figure('Wasted', (cause) => displayCost(cause.wasted_usd, cause.example.unpriced)),
        figure('A week', (cause) => displayCost(cause.weekly_usd, cause.example.unpriced)),
      ],
      shown,
    ),
    shown.length < causes.length &&
      aside(`${shown.length} of ${plural(causes.length, 'cause')}; --format json has them all.`),
    heading('The dearest findings'),
    findings.map(describe).join('\n'),
    heading('Fixes'),
    fields([...new Map(shown.map(({ kind, example }) => [kind, example.fix]))]),
  ]
}

function describe({ wasted_usd, unpriced, kind, agent, run, evidence }: Finding): string {
  const what = `${displayCost(wasted_usd, unpriced)}  ${kind} in ${agent ?? UNATTRIBUTED}, run ${run}`
  return `${printable(what)}\n  ${aside(evidence)}`
}
