import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import colors from 'picocolors'
import { isTimeDimension, LABEL_DIMENSIONS, TIME_DIMENSIONS } from '../../config/dimensions.ts'
import { divideRounded, formatUsd, parseUsd } from '../../pricing/money.ts'
import type { CostReport, ReportRow } from '../../queries/cost.ts'
import { displayMoney, displayUsd } from '../../text/money.ts'
import {
  displayChange,
  displayCount,
  displayPercent,
  displayPeriod,
  displayShortCount,
  UNATTRIBUTED,
} from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { asQuestion, command, type QuestionOptions } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { printPeriod } from '../output/period.ts'
import { figure, type TableColumn, table } from '../output/table.ts'
import { aside } from '../output/terminal.ts'

interface Options extends QuestionOptions {
  by?: string
  limit?: string
  currency?: string
}

export const reportCommand = asQuestion(
  command(
    'report',
    'where the money went, by any dimensions',
    'report',
    'report --by tenant,model --period last-month',
    'report --by day --where business_type=refund --period 30d --format csv',
  ).option(
    '--by <dimensions>',
    `${[...LABEL_DIMENSIONS, ...TIME_DIMENSIONS].join(', ')} or tag.<key> (default: business_path)`,
  ),
)
  .option('--limit <rows>', 'show the dearest rows, and the rest as one')
  .option('--currency <code>', "add the cost in this currency, at the settings' rate for each month")
  .action(async ({ format, ...request }: Options, self: Command) => {
    const query = { ...request, compare: String(format === 'table' && request.period !== 'all') }
    await withApi(self, async (api) => {
      const report: CostReport = await parseResponse(api.cost.$get({ query }))
      const rows = [...report.rows, ...(report.other ? [named(report, '(other)', report.other)] : [])]
      const { currency } = report
      printPeriod({ format, ...request }, report, {
        title: report.by.length > 0 ? `Cost by ${report.by.join(', ')}` : 'Cost',
        csv: () => ({
          columns: [...report.by, ...Object.keys(report.total), ...(currency ? ['currency'] : [])],
          records: (report.by.length > 0 ? rows : [report.total]).map((row) => ({ ...row, currency })),
        }),
        table: () => body(report, rows),
      })
    })
  })

function named({ by }: CostReport, name: string, row: ReportRow): ReportRow {
  return { ...row, ...Object.fromEntries(by.map((dimension, index) => [dimension, index === 0 ? name : ''])) }
}

function body(report: CostReport, rows: ReportRow[]): string[] {
  const { total, previous, timezone } = report
  const footer = named(report, 'Total', { ...total, previous_cost_usd: previous?.total.cost_usd })
  const parts = [
    `input ${displayUsd(total.input_cost_usd)}`,
    `cache read ${displayUsd(total.cache_read_cost_usd)}`,
    `cache write ${displayUsd(total.cache_write_cost_usd)}`,
    `output ${displayUsd(total.output_cost_usd)}`,
    ...(total.other_cost_usd === '0' ? [] : [`other ${displayUsd(total.other_cost_usd)}`]),
  ]
  const saved = total.cache_savings_usd
  const notes = [
    aside(`Of the total: ${parts.join(', ')}.`),
    saved !== '0' &&
      aside(
        saved.startsWith('-')
          ? `Caching cost an extra ${displayUsd(saved.slice(1))}.`
          : `Caching saved ${displayUsd(saved)}.`,
      ),
    previous && aside(`Change is from ${displayPeriod(previous, timezone)}: ${displayUsd(previous.total.cost_usd)}.`),
    ...(report.exchange_rates ?? []).map(({ month, rate }) => aside(`${month}: 1 USD = ${rate} ${report.currency}.`)),
    unpricedNote(total.unpriced_calls),
  ]
  return [table(columnsOf(report), rows, [footer]), notes.filter(Boolean).join('\n')]
}

function columnsOf({ by, total, previous, currency = 'USD' }: CostReport): TableColumn<ReportRow>[] {
  const priced = (cell: (row: ReportRow) => string) => (row: ReportRow) => (isUnpriced(row) ? '' : cell(row))
  const change = figure<ReportRow>(
    'Change',
    priced((row) => (row.previous_cost_usd === undefined ? '' : displayChange(row.previous_cost_usd, row.cost_usd))),
  )
  change.style = (text) => (text.includes('+') ? colors.red(text) : text.includes('-') ? colors.green(text) : text)
  return [
    ...by.map((dimension) => ({ title: dimension, cell: (row: ReportRow) => row[dimension] ?? UNATTRIBUTED })),
    figure<ReportRow>('Cost', (row) => (isUnpriced(row) ? 'unpriced' : displayUsd(row.cost_usd))),
    ...(currency === 'USD'
      ? []
      : [
          figure<ReportRow>(
            currency,
            priced((row) => displayMoney(row.cost ?? '0', currency)),
          ),
        ]),
    figure<ReportRow>(
      'Share',
      priced((row) => (total.cost_usd === '0' ? '' : displayPercent(Number(row.cost_usd) / Number(total.cost_usd)))),
    ),
    ...(previous && !by.some(isTimeDimension) ? [change] : []),
    figure<ReportRow>('Runs', (row) => displayCount(row.runs)),
    figure<ReportRow>(
      'Per run',
      priced((row) => displayUsd(formatUsd(divideRounded(parseUsd(row.cost_usd), BigInt(row.runs || 1))))),
    ),
    figure<ReportRow>('Calls', (row) => displayCount(row.calls)),
    ...(total.unpriced_calls > 0
      ? [figure<ReportRow>('Unpriced', (row) => (row.unpriced_calls > 0 ? displayCount(row.unpriced_calls) : ''))]
      : []),
    figure<ReportRow>('Input', (row) => displayShortCount(row.input_tokens)),
    figure<ReportRow>('Cache read', (row) => displayShortCount(row.cache_read_tokens)),
    figure<ReportRow>('Cache write', (row) => displayShortCount(row.cache_write_tokens)),
    ...(total.cache_read_tokens + total.cache_write_tokens > 0 ? [figure<ReportRow>('Cache hits', cacheHits)] : []),
    figure<ReportRow>('Output', (row) => displayShortCount(row.output_tokens)),
  ]
}

function cacheHits({ input_tokens, cache_read_tokens, cache_write_tokens }: ReportRow): string {
  const prompt = input_tokens + cache_read_tokens + cache_write_tokens
  return prompt === 0 ? '' : displayPercent(cache_read_tokens / prompt)
}

function isUnpriced(row: ReportRow): boolean {
  return row.unpriced_calls > 0 && row.cost_usd === '0'
}
