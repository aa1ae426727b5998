import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { RunDetail, RunSpan } from '../../queries/runs/detail.ts'
import { displayUsd } from '../../text/money.ts'
import { displayArithmetic, displayCost, flatSpan, SPAN_FIELDS, TIME_PARTS } from '../../text/runs.ts'
import { displayBytes, displayDuration, displayTime } from '../../text/units.ts'
import { displayCount, displayPercent, displayShortCount, plural, UNATTRIBUTED } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { print } from '../output/print.ts'
import { fields, figure, table, words } from '../output/table.ts'
import { aside, heading } from '../output/terminal.ts'

const BAR_WIDTH = 20
const DEEPEST_INDENT = 20

export const runCommand = command(
  'run <id>',
  'one run, trace or session, span by span',
  'run run_0001',
  'run run_0001 --prices',
)
  .option('--prices', 'add the arithmetic behind each price')
  .addOption(formatOption())
  .action(async (id: string, { format, prices }: FormatOptions & { prices?: true }, self: Command) => {
    await withApi(self, async (api) => {
      const run: RunDetail = await parseResponse(api.runs[':id'].$get({ param: { id: encodeURIComponent(id) } }))
      print(format, {
        json: run,
        csv: () => ({ columns: SPAN_FIELDS, records: run.spans.map(flatSpan) }),
        table: () => [
          heading(`${run.kind} ${run.id}`),
          facts(run),
          tree(run),
          prices ? arithmetic(run) : aside('Add --prices for the arithmetic behind each cost.'),
          unpricedNote(run.unpriced_calls),
        ],
      })
    })
  })

function facts(run: RunDetail): string {
  const time = TIME_PARTS.map(({ key, label }) => `${label.toLowerCase()} ${displayDuration(run.time[key])}`)
  const tools = run.tools.map(({ agent, used, unused }): [string, string] => [
    'Tools',
    `${agent ?? UNATTRIBUTED} used ${used.join(', ') || 'none'}${unused.length > 0 ? `; not ${unused.join(', ')}` : ''}`,
  ])
  const labels: [string, string | null][] = [
    ['Tenant', run.tenant],
    ['Type', run.business_type],
    ['Session', run.session],
    run.kind === 'run'
      ? ['Route', run.route]
      : ['Runs', run.runs.slice(0, 10).join(', ') + (run.runs.length > 10 ? ', …' : '')],
  ]
  return fields([
    [
      'Cost',
      `${displayCost(run.cost_usd, run.unpriced_calls)} for ${plural(run.calls, 'call')} in ${plural(run.steps, 'step')}, with ${plural(run.errors, 'error')}`,
    ],
    ['Started', `${displayTime(run.start_time, run.timezone)} (${run.timezone})`],
    ['Time', `${displayDuration(run.duration_ms)}: ${time.join(', ')}`],
    ...labels.filter((pair): pair is [string, string] => pair[1] !== null),
    ...tools,
  ])
}

function tree({ spans, duration_ms }: RunDetail): string {
  const tokens = (title: string, key: keyof NonNullable<RunSpan['call']> & `${string}_tokens`) =>
    figure<RunSpan>(title, ({ call }) => (call ? displayShortCount(call[key]) : ''))
  const bar = (span: RunSpan): string => {
    const cells = (ms: number): number => (ms / Math.max(1, duration_ms)) * BAR_WIDTH
    const start = Math.min(BAR_WIDTH - 1, Math.floor(cells(span.offset_ms)))
    return ' '.repeat(start) + '━'.repeat(Math.max(1, Math.round(cells(span.offset_ms + span.duration_ms)) - start))
  }
  return table<RunSpan>(
    [
      words('Span', (span) => '  '.repeat(Math.min(span.depth, DEEPEST_INDENT)) + span.title),
      words('Timeline', bar),
      figure('Time', (span) => displayDuration(span.duration_ms)),
      figure('Own', (span) =>
        span.charges ? displayCost(span.cost_usd, span.call !== undefined && span.call.price_status !== 'priced') : '',
      ),
      figure('Subtree', (span) => (span.descendants > 0 ? displayUsd(span.subtree_cost_usd) : '')),
      tokens('Input', 'input_tokens'),
      tokens('Read', 'cache_read_tokens'),
      tokens('Write', 'cache_write_tokens'),
      tokens('Output', 'output_tokens'),
      figure('Window', ({ call }) =>
        call?.context_window ? displayPercent(call.context_tokens / call.context_window) : '',
      ),
      words('Notes', notesOf),
    ],
    spans,
  )
}

function notesOf({ call, tool, error, not_billed }: RunSpan): string {
  const notes = [
    error && `failed: ${error}`,
    call?.model,
    call && call.cycles > 1 && plural(call.cycles, 'cycle'),
    call?.finish_reason,
    call?.prompt_hash && `prompt ${call.prompt_hash}`,
    tool && tool.calls > 1 && `${displayCount(tool.calls)} times`,
    tool?.result_bytes && displayBytes(tool.result_bytes),
    tool?.exit_code && `exit ${tool.exit_code}`,
    tool?.result_summary,
    not_billed && `not billed: ${not_billed.reason}`,
  ]
  return notes.filter(Boolean).join(' · ')
}

function arithmetic({ spans }: RunDetail): string {
  const lines = spans.flatMap(({ title, charges = [] }) =>
    charges.map((line, index) => ({ line, title: index === 0 ? title : '' })),
  )
  return table<(typeof lines)[number]>(
    [
      words('Span', ({ title }) => title),
      words('Unit', ({ line }) => line.unit),
      figure('Arithmetic', ({ line }) => displayArithmetic(line)),
      words('USD', ({ line }) => (line.rate === null && line.cost_usd === '0' ? 'unpriced' : line.cost_usd)),
    ],
    lines,
  )
}
