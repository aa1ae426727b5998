import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import colors from 'picocolors'
import { displayTiming } from '../../queries/explain/summary.ts'
import { DRIVER_TITLES, type Explanation, type Mover, RANKED } from '../../queries/explain/types.ts'
import { displayUsd } from '../../text/money.ts'
import { displayChange, displayPeriod, UNATTRIBUTED } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { asQuestion, command, type QuestionOptions } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { printPeriod } from '../output/period.ts'
import { type TableColumn, table } from '../output/table.ts'
import { aside, printable } from '../output/terminal.ts'

interface Options extends QuestionOptions {
  by?: string
  limit?: string
  hours?: boolean
}

const TABLE_MOVERS = '10'
const RANKING_MOVERS = 3
const BAR_WIDTH = 24
const CSV_COLUMNS = [
  'before_usd',
  'after_usd',
  'change_usd',
  'since',
  'since_hour',
  'until',
  'new_agent_version',
  'new_prompt_version',
]

export const explainCommand = asQuestion(
  command(
    'explain',
    'why a period cost more or less than the one before',
    'explain',
    'explain --period 7d --hours',
    'explain --period this-month --by tenant',
    'explain --where business_type=refund --by step',
  ).option('--by <dimension>', 'what to rank movers by: any one dimension of report (default: business_path)'),
)
  .option('--hours', 'also find the hour at which each move began; slower')
  .option('--limit <rows>', `the most movers to list (default: ${TABLE_MOVERS} in a table, otherwise 1,000)`)
  .action(({ format, hours = false, ...request }: Options, self: Command) =>
    withApi(self, async (api) => {
      const query = { ...(format === 'table' && { limit: TABLE_MOVERS }), ...request, hours: String(hours) }
      const answer: Explanation = await parseResponse(api.explain.$get({ query }))
      printPeriod({ format, ...request }, answer, {
        title: 'Why cost changed',
        dates: datesOf(answer),
        csv: () => csv(answer),
        table: () => body(answer),
      })
    }),
  )

/** The drivers, then the movers. Each kind adds up to the change. */
function csv({ by, drivers, movers, rest_change_usd }: Explanation): { columns: string[]; records: object[] } {
  const rest = rest_change_usd === '0' ? [] : [{ value: '(other)', change_usd: rest_change_usd }]
  return {
    columns: ['kind', 'value', ...CSV_COLUMNS, 'cause'],
    records: [
      ...drivers.map(({ driver, change_usd }) => ({ kind: 'driver', value: driver, change_usd })),
      ...[...movers, ...rest].map((mover) => ({ kind: by, ...mover })),
    ],
  }
}

function datesOf(answer: Explanation): string {
  const { timezone, unfinished, previous } = answer
  const periods = `${displayPeriod(answer, timezone)}${unfinished ? ' so far,' : ''} against ${displayPeriod(previous, timezone)}`
  return `${periods} (${timezone})`
}

function body(answer: Explanation): (string | false)[] {
  const { by, movers, rankings, rest_change_usd } = answer
  return [
    answer.summary.map(printable).join('\n'),
    driversTable(answer),
    moversTable(by, movers),
    rest_change_usd !== '0' && aside(`All others: ${signed(rest_change_usd)}. Raise --limit to list them.`),
    ...RANKED.filter((name) => name !== by && rankings[name].some(({ value }) => value !== null)).map((name) =>
      moversTable(name, rankings[name].slice(0, RANKING_MOVERS)),
    ),
    unpricedNote(answer.unpriced_calls.after),
  ]
}

function signed(usd: string): string {
  return `${Number(usd) > 0 ? '+' : ''}${displayUsd(usd)}`
}

function coloured(text: string, { change_usd }: { change_usd: string }): string {
  return Number(change_usd) > 0 ? colors.red(text) : colors.green(text)
}

const CHANGE: TableColumn<{ change_usd: string }> = {
  title: 'Change',
  cell: ({ change_usd }) => signed(change_usd),
  figures: true,
  style: coloured,
}

function driversTable({ drivers, change_usd }: Explanation): string | false {
  const rows = drivers
    .filter((row) => row.change_usd !== '0')
    .map((row) => ({ ...row, name: DRIVER_TITLES[row.driver] }))
  const longest = Math.max(...rows.map((row) => Math.abs(Number(row.change_usd))))
  const bar = (usd: string): string => '█'.repeat(Math.round((BAR_WIDTH * Math.abs(Number(usd))) / longest))
  const total = { name: 'Total', change_usd }
  const columns: TableColumn<typeof total>[] = [
    { title: 'Driver', cell: ({ name }) => name },
    CHANGE,
    { title: '', cell: (row) => (row === total ? '' : bar(row.change_usd)), style: coloured },
  ]
  return rows.length > 0 && table(columns, rows, [total])
}

function moversTable(dimension: string, movers: Mover[]): string | false {
  const story = (mover: Mover): string => [mover.cause, displayTiming(mover)].filter(Boolean).join(' ')
  const columns: TableColumn<Mover>[] = [
    { title: dimension, cell: ({ value }) => value ?? UNATTRIBUTED },
    { title: 'Before', cell: ({ before_usd }) => displayUsd(before_usd), figures: true },
    { title: 'After', cell: ({ after_usd }) => displayUsd(after_usd), figures: true },
    CHANGE,
    { title: '%', cell: ({ before_usd, after_usd }) => displayChange(before_usd, after_usd), figures: true },
    ...(movers.some(story) ? [{ title: 'What happened', cell: story }] : []),
  ]
  return movers.length > 0 && table(columns, movers)
}
