import { createReadStream } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from 'playwright-core'
import { DAY_MS } from '../schema/calendar.ts'
import { findChromium } from '../scripts/chromium.ts'
import type { History } from './history.ts'
import { recent } from './ingest.ts'
import { medianMs, millisecondsOf, ms, quantile, show, times } from './measure.ts'
import { runCli, type Served, scratchDirectory, serveSpanledger } from './processes.ts'
import { getText, sendSteadily, untilSettled } from './traffic.ts'

const COMPLETE = 'body:has(h1):not(:has([aria-busy="true"]))'
const PAGES = ['/', '/explore', '/explore?by=tenant', '/runs', '/waste', '/alerts', '/billing', '/quality', '/prices']

/** Every other question, through each interface. `baselineMs` is the query baseline's time for a week. */
export async function benchInterfaces(history: History, target: string[], baselineMs: number): Promise<void> {
  const [first, second] = await dearestRuns(target)
  const commands = [
    ['report'],
    ['explain'],
    ['runs'],
    ['run', first],
    ['compare', first, second],
    ['waste'],
    ['alerts'],
    ['doctor'],
    ['prices'],
    ['settings'],
    ['keys', 'list'],
    ['status'],
    ['sql', 'SELECT * FROM cost_weekly'],
  ]
  const started: string[][] = []
  for (const command of commands) {
    started.push([command[0] as string, ms(await medianMs(() => runCli(...command, ...target), 3))])
  }
  show('The CLI, from process start to exit', ['', 'Time'], started)
  await benchExport(history, target)

  const server = await serveSpanledger(target)
  const routes = [
    'cost?by=business_path,model',
    'cost?by=business_path,tenant&limit=50',
    'explain',
    'explain?where=business_type=refund',
    'explain?where=tenant=tenant-7',
    'runs',
    `runs/${first}`,
    'waste',
    'waste?limit=25',
    'alerts',
    'quality?period=last-week',
    'prices',
    'budgets',
    'export/preview',
  ]
  const answered: string[][] = []
  for (const route of routes) {
    const took = await medianMs(() => getText(server.url, route), 5)
    answered.push([route.replace(/^runs\/.*/, 'runs/:id'), ms(took), times(took / baselineMs)])
  }
  show(`The API, beside the baseline's ${ms(baselineMs)} for a week`, ['', 'Time', 'Of the baseline'], answered)
  await benchPages(server, [...PAGES, `/runs/${first}`, `/compare?a=${first}&b=${second}`])
  await server.stop()
}

async function dearestRuns(target: string[]): Promise<[string, string]> {
  const { runs } = JSON.parse((await runCli('runs', '--limit', '2', '--format', 'json', ...target)).stdout)
  return [runs[0].run, runs[1].run]
}

/** Five days of the finest grouping are about a million lines at full size. */
async function benchExport({ to }: History, target: string[]): Promise<void> {
  const file = join(scratchDirectory(), 'statement.csv')
  const period = ['--from', new Date(to - 5 * DAY_MS).toISOString(), '--to', new Date(to).toISOString()]
  const rows: string[][] = []
  for (const by of ['tenant', 'tenant,business_path,step,model,day']) {
    const { took, peak } = await runCli('export', ...period, '--by', by, '--format', 'csv', '--out', file, ...target)
    let lines = 0
    for await (const _ of createInterface(createReadStream(file))) lines++
    rows.push([`by ${by}`, lines.toLocaleString('en-US'), ms(took), `${peak} MB`])
  }
  show('export of five days as CSV', ['', 'Lines', 'Time', 'Peak memory'], rows)
}

async function benchPages({ url }: Served, paths: readonly string[]): Promise<void> {
  const executablePath = findChromium()
  if (executablePath === undefined) return console.log('\nPages were not timed: there is no Chromium on PATH.')
  const browser = await chromium.launch({ executablePath })
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  const rows: string[][] = []
  for (const path of paths) {
    const load = async (): Promise<void> => {
      await page.goto(url + path)
      const signal = AbortSignal.timeout(30_000)
      // Playwright's own waiting soon looks only every half second.
      while ((await page.locator(COMPLETE).count()) === 0) await sleep(10, undefined, { signal })
    }
    rows.push([path.replace(/(?<=^\/runs\/).*|(?<=^\/compare).*/, '…'), ms(await medianMs(load, 3))])
  }
  await browser.close()
  show('Pages, complete in Chromium on the same cores', ['', 'Time'], rows)
}

/** Adds spans to the warehouse, so it comes last. */
export async function benchUnderLoad(seed: number, target: string[], topRate: number): Promise<void> {
  const SECONDS = 15
  const server = await serveSpanledger(target)
  const sample = async (going: () => boolean): Promise<number> => {
    const taken: number[] = []
    while (going()) taken.push(await millisecondsOf(() => getText(server.url, 'cost')))
    return quantile(taken, 0.95)
  }
  const requests = [...recent(seed + Date.now(), (SECONDS * topRate) / 2)]
  const idleUntil = Date.now() + 3_000
  const idle = await sample(() => Date.now() < idleUntil)
  let sending = true
  const sampled = sample(() => sending)
  await sendSteadily(server.url, requests, topRate / 2)
  sending = false
  const busy = await sampled
  await untilSettled(server.url)
  await server.stop()
  show(
    "Last week's report while ingesting at half the top rate",
    ['', 'Idle', 'Ingesting', 'Ratio'],
    [['p95', ms(idle), ms(busy), times(busy / idle)]],
  )
}
