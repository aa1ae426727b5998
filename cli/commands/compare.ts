import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { ComparedRow, Comparison, Side } from '../../queries/runs/compare.ts'
import type { RunSummary } from '../../queries/runs/summary.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCost, displayPair } from '../../text/runs.ts'
import { displayBytes, displayDuration } from '../../text/units.ts'
import { displayChange, displayCount, plural, UNATTRIBUTED } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { print } from '../output/print.ts'
import { fields, figure, type TableColumn, table, words } from '../output/table.ts'
import { aside } from '../output/terminal.ts'

const GROUPS = ['agent', 'step', 'tool'] as const
const FIGURES = [
  'cycles',
  'tool_calls',
  'errors',
  'prompt_tokens',
  'output_tokens',
  'result_bytes',
  'unpriced_calls',
  'cost_usd',
] as const

export const compareCommand = command(
  'compare <a> [b]',
  'two runs side by side, or one against its baseline',
  'compare run_0002 run_0003',
  'compare run_0003',
)
  .addOption(formatOption())
  .action(async (a: string, b: string | undefined, { format }: FormatOptions, self: Command) => {
    await withApi(self, async (api) => {
      const comparison: Comparison = await parseResponse(api.compare.$get({ query: { a, b } }))
      print(format, { json: comparison, csv: () => csvOf(comparison), table: () => tablesOf(comparison) })
    })
  })

function csvOf(comparison: Comparison): { columns: string[]; records: object[] } {
  const cells = FIGURES.flatMap((name) => (['a', 'b'] as const).map((side) => ({ key: `${side}_${name}`, side, name })))
  return {
    columns: ['by', 'agent', 'name', ...cells.map(({ key }) => key), 'change_usd'],
    records: GROUPS.flatMap((by) =>
      comparison[`by_${by}`].map((row) => ({
        by,
        ...row,
        ...Object.fromEntries(cells.map(({ key, side, name }) => [key, row[side]?.[name]])),
      })),
    ),
  }
}

function tablesOf({ a, b, baseline, change_usd, by_agent, by_step, by_tool }: Comparison): (string | false)[] {
  const describe = (run: RunSummary): string =>
    `${run.id}: ${displayCost(run.cost_usd, run.unpriced_calls)}, ${plural(run.steps, 'step')}, ${displayDuration(run.duration_ms)}`
  const pair = (
    title: string,
    key: Exclude<keyof Side, 'cost_usd'>,
    display = displayCount,
  ): TableColumn<ComparedRow> => figure(title, (row) => displayPair(row.a?.[key], row.b?.[key], display))
  const agent = words<ComparedRow>('agent', (row) => row.agent ?? UNATTRIBUTED)
  const name = (title: string): TableColumn<ComparedRow> => words(title, (row) => row.name ?? UNATTRIBUTED)
  const usage: TableColumn<ComparedRow>[] = [
    pair('Cycles', 'cycles'),
    pair('Prompt', 'prompt_tokens'),
    pair('Output', 'output_tokens'),
    figure('Cost', (row) =>
      displayPair(row.a ?? undefined, row.b ?? undefined, (side) => displayCost(side.cost_usd, side.unpriced_calls)),
    ),
    figure('Change', (row) => (row.change_usd === '0' ? '' : displayUsd(row.change_usd))),
  ]
  const tools = [pair('Calls', 'tool_calls'), pair('Errors', 'errors'), pair('Results', 'result_bytes', displayBytes)]
  return [
    fields([
      [baseline ? 'Baseline' : 'A', describe(a)],
      [baseline ? 'Run' : 'B', describe(b)],
      ['Change', `${displayUsd(change_usd)} ${displayChange(a.cost_usd, b.cost_usd)}`],
    ]),
    baseline !== null && aside(baseline),
    table([agent, ...usage], by_agent),
    table([agent, name('step'), ...usage], by_step),
    by_tool.length > 0 && table([agent, name('tool'), ...tools], by_tool),
    unpricedNote(a.unpriced_calls + b.unpriced_calls),
  ]
}
