import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { AxeBuilder } from '@axe-core/playwright'
import { serve } from '@hono/node-server'
import { parse } from 'csv-parse/sync'
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core'
import { afterAll, describe, expect, onTestFinished } from 'vitest'
import { createApp } from '../../api/app.ts'
import { packagePath } from '../../config/package.ts'
import { findChromium } from '../../scripts/chromium.ts'
import type { TestLedger } from './ledger.ts'

const executablePath = findChromium()
const skipped = executablePath === undefined && !process.env.SPANLEDGER_REQUIRE_BROWSER
if (skipped) process.stderr.write('Skipping browser tests: there is no Chromium on PATH.\n')

/** `describe`, for tests that open pages. Build their ledgers in a `beforeAll` inside it. */
export const describeInBrowser = describe.skipIf(skipped)

let browser: Promise<Browser> | undefined
afterAll(async () => (await browser)?.close())

interface PageOptions extends BrowserContextOptions {
  /** Console errors that the test means to cause, such as `/status of 404/`. */
  expectedErrors?: RegExp
}

/**
 * Serves the ledger on a free port and opens a page of it, both until the test ends. The test fails on a console
 * error, a breach of the content security policy (which Chromium logs as one) or a request to another origin.
 */
export async function openPage(ledger: Pick<TestLedger, 'ledger'>, path: string, options: PageOptions = {}) {
  if (executablePath === undefined) throw new Error('SPANLEDGER_REQUIRE_BROWSER is set, but no Chromium is on PATH.')
  if (!existsSync(packagePath('dist', 'ui', 'index.html'))) throw new Error('Build the UI first: npx vite build ui')
  const app = createApp(ledger.ledger, 'network')
  const answers: unknown[] = []
  const fetch: typeof app.fetch = (...request) => {
    const answer = app.fetch(...request)
    answers.push(answer)
    return answer
  }
  const server = serve({ fetch, hostname: '127.0.0.1', port: 0 }) as Server
  await once(server, 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  const { expectedErrors, ...contextOptions } = options
  browser ??= chromium.launch({ executablePath })
  const context = await (await browser).newContext({
    baseURL: origin,
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    ...contextOptions,
  })
  const faults: string[] = []
  context.on('console', (message) => message.type() === 'error' && faults.push(message.text()))
  context.on('weberror', (failure) => faults.push(String(failure.error())))
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`A request left the origin: ${request.url()}`)
  })
  onTestFinished(async () => {
    await context.close()
    server.close().closeAllConnections()
    // A question that the page has left behind must not outlive the warehouse.
    await Promise.allSettled(answers)
    expect(faults.filter((fault) => !expectedErrors?.test(fault))).toEqual([])
  })

  const page = await context.newPage()
  await page.goto(path)
  await loaded(page)
  return page
}

/** Waits until the page has its heading and nothing on it is loading. */
export async function loaded(page: Page) {
  await page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('[aria-busy="true"]'))
}

/** Runs axe on the page as it stands, in both themes, against WCAG 2.2 AA. */
export async function expectAccessible(page: Page) {
  const axe = () => new AxeBuilder({ page }).setLegacyMode()
  const wcag = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa']
  for (const [colorScheme, check] of [
    ['dark', axe().withRules('color-contrast')],
    ['light', axe().withTags(wcag)],
  ] as const) {
    await page.emulateMedia({ colorScheme })
    const { violations } = await check.analyze()
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    )
    expect(found, colorScheme).toEqual([])
  }
}

/** At a phone's width, only what is meant to scroll sideways does. */
export async function expectFitsPhone(page: Page) {
  await page.setViewportSize({ width: 375, height: 740 })
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(375)
}

/** The text of each cell of each row that a table has drawn, once it is there and has loaded. */
export async function cellsOf(table: Locator) {
  await table.first().waitFor()
  await loaded(table.page())
  return table
    .locator('tbody tr:has(td)')
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent?.trim())))
}

/** Clicks a button, and reads the CSV that it downloads. */
export async function downloadCsv(button: Locator) {
  const [download] = await Promise.all([button.page().waitForEvent('download'), button.click()])
  const records = parse<Record<string, string>>(readFileSync(await download.path()), { columns: true, bom: true })
  return { name: download.suggestedFilename(), records }
}
