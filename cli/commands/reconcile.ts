import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { type Command, Option } from 'commander'
import { parseResponse } from 'hono/client'
import type { ListedBill } from '../../billing/reconcile/list-bills.ts'
import type { LoadOptions } from '../../billing/reconcile/load-bill.ts'
import type { Gap, GapRow, Reconciliation } from '../../billing/reconcile/reconcile.ts'
import { messageOf, UserError } from '../../config/errors.ts'
import { displayUsd } from '../../text/money.ts'
import { displayPeriod, plural } from '../../text/words.ts'
import type { Client } from '../client.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption, type PeriodOptions } from '../options.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { type Format, print } from '../output/print.ts'
import { figure, type TableColumn, table } from '../output/table.ts'
import { aside, heading, note } from '../output/terminal.ts'

type Reading = Omit<LoadOptions, 'name'>

interface Options extends FormatOptions, PeriodOptions, Reading {
  list?: boolean
  remove?: string
}

const EXPLAINED_GAPS = 5
const GAP_MEASURES = ['billed_usd', 'metered_usd', 'gap_usd', 'unpriced_calls']
const BILL_FIELDS = 'id name format providers account first_day last_day total_usd counted_usd loaded_at'.split(' ')

export const reconcileCommand = command(
  'reconcile [bills...]',
  "load providers' bills, and compare all that are loaded with metered cost",
  'reconcile openai-costs.csv anthropic-cost-report.json',
  'reconcile azure.csv --provider azure --dates day-first',
  'reconcile --period 2026-09 --format csv',
  'reconcile --list',
)
  .option('--period <name>', 'in UTC: last-month, 2026-09, 2026-W38… (default: the days that the bills cover)')
  .option('--from <date>', 'the start, inclusive')
  .option('--to <date>', 'the end, exclusive')
  .option('--provider <name>', 'who sent a bill that does not say')
  .option('--account <name>', "a label for one of a provider's accounts, so that its bills add to the others'")
  .addOption(new Option('--dates <order>', 'how to read 01/02/2026').choices(['day-first', 'month-first']))
  .addOption(new Option('--decimal <mark>', 'how to read 1.234 and 1,234').choices(['point', 'comma']))
  .option('--list', 'show the loaded bills')
  .option('--remove <id>', 'remove a loaded bill')
  .addOption(formatOption())
  .action(async (paths: string[], options: Options, self: Command) => {
    const { format, period, from, to, list, remove, ...reading } = options
    const [stray] = paths.length === 0 ? Object.keys(reading) : []
    if (stray) throw new UserError(`--${stray} says how to load a bill, so give the bill's file too.`)
    await withApi(self, async (api) => {
      if (remove !== undefined) {
        const param = { id: encodeURIComponent(remove) }
        note(`Removed ${(await parseResponse(api.reconciliations.bills[':id'].$delete({ param }))).name}.`)
      }
      const failures = await loadAll(api, paths, reading)
      if (failures.length > 0 && failures.length === paths.length) throw new UserError(failures.join('\n'))
      if (list || remove !== undefined) printBills(format, await billsIn(api))
      else printGaps(format, await parseResponse(api.reconciliations.$get({ query: { period, from, to } })))
      if (failures.length > 0) throw new UserError(failures.join('\n'))
    })
  })

async function billsIn(api: Client): Promise<ListedBill[]> {
  return (await parseResponse(api.reconciliations.bills.$get())).bills
}

/** In order, as the later of two bills for the same usage counts. Gives a message for each that failed. */
async function loadAll(api: Client, paths: string[], reading: Reading): Promise<string[]> {
  if (paths.length === 0) return []
  const before = await billsIn(api)
  const loaded: { path: string; id: string; already_loaded: boolean }[] = []
  const failures: string[] = []
  for (const path of paths) {
    try {
      if (path !== '-' && (await stat(path)).isDirectory()) throw new UserError('This is a folder. Name its files.')
      const init = { body: path === '-' ? process.stdin : createReadStream(path) }
      const query = { ...reading, name: path === '-' ? 'standard input' : basename(path) }
      loaded.push({ path, ...(await parseResponse(api.reconciliations.$post({ query }, { init }))) })
    } catch (error) {
      failures.push(`${path}: ${messageOf(error)}`)
    }
  }

  const bills = await billsIn(api)
  for (const { path, id, already_loaded } of loaded) {
    const { name, format, providers, total_usd } = bills.find((bill) => bill.id === id) as ListedBill
    const loadedAs = `${displayUsd(total_usd)} from ${providers.join(', ')} (${format})`
    note(`${path}: ${already_loaded ? `already loaded, as ${name}` : loadedAs}.`)
  }
  const replaced = bills.filter(
    ({ id, counted_usd, total_usd }) =>
      counted_usd !== total_usd && counted_usd !== before.find((bill) => bill.id === id)?.counted_usd,
  )
  for (const { name, counted_usd, total_usd } of replaced) {
    note(`${name}: ${displayUsd(counted_usd)} of ${displayUsd(total_usd)} counts, as another bill has the same usage.`)
  }
  if (replaced.length > 0) note('If they are bills of different accounts, load each again with its own --account.')
  return failures
}

function money<Row>(title: string, amount: (row: Row) => string): TableColumn<Row> {
  return figure(title, (row) => displayUsd(amount(row)))
}

function printBills(format: Format, bills: ListedBill[]): void {
  const records = bills.map((bill) => ({ ...bill, providers: bill.providers.join(' ') }))
  const columns: TableColumn<(typeof records)[number]>[] = [
    { title: 'Id', cell: (bill) => bill.id },
    { title: 'File', cell: (bill) => bill.name },
    { title: 'Provider', cell: (bill) => bill.providers },
    { title: 'Account', cell: (bill) => bill.account ?? '' },
    { title: 'Days', cell: (bill) => `${bill.first_day} to ${bill.last_day}` },
    money('Total', (bill) => bill.total_usd),
    money('Counted', (bill) => bill.counted_usd),
  ]
  print(format, {
    json: { bills },
    csv: () => ({ columns: BILL_FIELDS, records }),
    table: () => [bills.length > 0 ? table(columns, records) : 'No bill is loaded.'],
  })
}

function printGaps(format: Format, answer: Reconciliation): void {
  const { period, rows } = answer
  const nothing = 'No loaded bill covers this period. Load one with spanledger reconcile FILE, or see them with --list.'
  print(format, {
    json: answer,
    csv: () => ({
      columns: ['provider', 'day', 'model', ...GAP_MEASURES, 'causes', 'evidence'],
      records: rows.map((row) => ({ ...row, causes: causesIn(row), evidence: evidenceIn(row) })),
    }),
    table: () =>
      period === null
        ? [nothing]
        : [`${heading('Billed against metered')}  ${aside(`${displayPeriod(period, 'UTC')} (UTC)`)}`, ...body(answer)],
  })
  if (period === null && format !== 'table') note(nothing)
}

function causesIn({ causes }: GapRow): string {
  return causes.map(({ title }) => title).join('; ')
}

function evidenceIn({ causes }: GapRow): string {
  return causes.map(({ evidence }) => evidence).join(' ')
}

function body({ total, providers, rows, without_bill }: Reconciliation): string[] {
  const summed = (provider: string, gap: Gap): GapRow => ({ ...gap, provider, day: '', model: '', causes: [] })
  const subtotals = providers.length > 1 ? providers.map((gap) => summed(gap.provider, gap)) : []
  const columns: TableColumn<GapRow>[] = [
    { title: 'Provider', cell: (row) => row.provider },
    { title: 'Day', cell: (row) => row.day },
    { title: 'Model', cell: (row) => row.model },
    money('Billed', (row) => row.billed_usd),
    money('Metered', (row) => row.metered_usd),
    money('Gap', (row) => row.gap_usd),
    { title: 'Likely cause', cell: causesIn },
  ]
  const gaps = rows.filter(({ gap_usd, causes }) => (causes[0] ? causes[0].kind !== 'rounding' : gap_usd !== '0'))
  const matching = rows.length - gaps.length
  const largest = gaps
    .filter(({ causes }) => causes.length > 0)
    .sort((a, b) => Math.abs(Number(b.gap_usd)) - Math.abs(Number(a.gap_usd)))
    .slice(0, EXPLAINED_GAPS)
  const unbilled = without_bill.map(({ provider, metered_usd }) => `${provider} ${displayUsd(metered_usd)}`)
  return [
    table(columns, gaps, [...subtotals, summed('Total', total)]),
    matching > 0
      ? aside(`The total includes ${plural(matching, 'line')} with no gap beyond rounding; --format csv has them.`)
      : '',
    largest.map((row) => aside(`${row.day} ${row.provider} ${row.model}: ${evidenceIn(row)}`)).join('\n'),
    unbilled.length > 0
      ? aside(`Left out, for want of a bill from ${plural(unbilled.length, 'provider')}: ${unbilled.join(', ')}.`)
      : '',
    unpricedNote(total.unpriced_calls),
  ]
}
