import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { parse } from 'csv-parse/sync'
import { chromium } from 'playwright-core'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { packagePath } from '../../config/package.ts'
import { findChromium } from '../../scripts/chromium.ts'
import { run, type Served, scratchPath, serve } from '../operations/processes.ts'
import { cellsOf, describeInBrowser, downloadCsv, loaded } from '../support/browser.ts'
import { zoneAtNoon } from '../support/clock.ts'

// 4,500 tokens in and 250 out on gpt-4.1-mini; 8,000 and 400 on gpt-4.1.
const COSTS = { 'refund > triage > policy': '0.0192', 'refund > triage': '0.0022' }
const data = ['--data', scratchPath('example')]
let server: Served

beforeAll(async () => {
  // The month must not end between the spans and its CSV.
  const config = scratchPath('noon.yaml')
  writeFileSync(config, `timezone: ${zoneAtNoon()}`)
  server = await serve(...data, '--config', config)
  await promisify(execFile)(process.execPath, ['--import', 'tsx', packagePath('examples', 'agent', 'main.ts')], {
    env: { ...process.env, OTEL_EXPORTER_OTLP_ENDPOINT: server.url },
  })
  await server.get('/status?wait=true')
})

test("the example agent's cost is under its business paths in the CLI, while the server holds the directory", async () => {
  const { stdout } = await run(['report', '--period', '7d', '--format', 'csv', ...data])
  expect(Object.fromEntries(parse(stdout, { columns: true }).map((row) => [row.business_path, row.cost_usd]))).toEqual(
    COSTS,
  )
})

test('an empty period says which days hold data, and a mistake gets a suggestion and no stack', async () => {
  expect((await run(['report', '--period', '2020-01', ...data])).stdout).toMatch(/There is data from \d{4}-\d\d-\d\d/)
  expect(await run(['report', '--by', 'tennant', ...data])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: 'error: There is no dimension "tennant". Did you mean "tenant"?\n',
  })
  expect((await run(['reprot'])).stderr).toContain('Did you mean report?')
})

describeInBrowser('in Chromium', () => {
  test("it is on the first page, and in the month's CSV", async () => {
    const browser = await chromium.launch({ executablePath: findChromium() })
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    await page.goto(`${server.url}/?period=7d`)
    await loaded(page)
    const rows = await cellsOf(page.getByRole('table').last())
    expect(Object.fromEntries(rows.map(([path, cost]) => [path, cost?.replace('$', '')]))).toEqual(COSTS)

    const { records } = await downloadCsv(page.getByRole('button', { name: /\d{4} CSV/ }))
    expect(Object.fromEntries(records.map((line) => [line.business_path, line.cost_usd]))).toEqual(COSTS)
  })
})
