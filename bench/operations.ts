import { statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dayOf } from '../schema/calendar.ts'
import type { History } from './history.ts'
import type { Setup } from './ingest.ts'
import { ms, show } from './measure.ts'
import { runCli, scratchDirectory } from './processes.ts'
import { checkTotal } from './traffic.ts'

/** The commands that write, or that go over a whole month or the whole warehouse. Each is run once. */
export async function benchOperations({ newTarget }: Setup, history: History, target: string[]): Promise<void> {
  const folder = scratchDirectory()
  const [bill, backup] = [join(folder, 'bill.csv'), join(folder, 'backup.tar')]
  const period = ['--from', dayOf(history.from, 'UTC'), '--to', dayOf(history.to, 'UTC')]
  const month = dayOf(history.from, 'UTC').slice(0, 7)
  const rows: string[][] = []
  const time = async (name: string, command: string[], on = target): Promise<void> => {
    const { took, peak } = await runCli(...command, ...on)
    const file = command.find((part) => part.startsWith(folder))
    rows.push([name, ms(took), `${peak} MB`, file ? `${(statSync(file).size / 1e6).toFixed(1)} MB` : ''])
  }
  const exportAs = (format: string): string[] => [
    ...['export', '--period', month],
    ...['--format', format, '--out', join(folder, format)],
  ]
  const check = async (on: string[]): Promise<void> =>
    checkTotal((await runCli('report', ...period, '--by', '', '--format', 'json', ...on)).stdout, history.expected)

  for (const format of ['csv', 'xlsx', 'json', 'focus']) await time(`export ${month} as ${format}`, exportAs(format))
  await time("export one tenant's as html", [...exportAs('html'), '--tenant', 'tenant-7'])
  // Only a month that has ended can be closed.
  if (month < dayOf(Date.now(), 'UTC').slice(0, 7)) {
    await time('close', ['close', month])
    await time('export the closed month as csv', exportAs('csv'))
    await time('reopen', ['reopen', month, '--reason', 'benchmark'])
  }
  const metered = await runCli('report', ...period, '--by', 'day,provider,model', '--format', 'json', ...target)
  writeFileSync(bill, billOf(JSON.parse(metered.stdout).rows))
  await time('reconcile', ['reconcile', bill])

  await time('backup', ['backup', backup])
  const restored = newTarget()
  await time('restore', ['restore', backup], restored)
  await check(restored)
  await time('rebuild', ['rebuild'], restored)
  await check(restored)
  show(`Operations at ${history.spans.toLocaleString('en-US')} spans`, ['', 'Time', 'Peak memory', 'File'], rows)
}

function billOf(rows: readonly Record<string, string>[]): string {
  const lines = rows.map(({ day, provider, model, cost_usd }) => [day, provider, model, cost_usd].join())
  return ['date,provider,model,cost_usd', ...lines].join('\n')
}
