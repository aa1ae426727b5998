import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'csv-parse/sync'
import { expect, onTestFinished, test } from 'vitest'
import { samplePath } from './support.ts'

test('the command compares the bills that load, and fails on the one that does not', () => {
  const data = mkdtempSync(join(tmpdir(), 'spanledger-test-'))
  onTestFinished(() => rmSync(data, { recursive: true, force: true }))
  const bills = ['openai-costs.page1.json', 'openai-dashboard-usage.csv', 'openai-dashboard-cost.csv'].map(samplePath)
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['--import', 'tsx', 'cli/main.ts', 'reconcile', ...bills, '--data', data, '--format', 'csv'],
    { encoding: 'utf8' },
  )
  expect(parse(stdout, { columns: true })).toMatchObject([
    { day: '2026-09-01', model: 'gpt-5-mini', billed_usd: '22.873475', causes: 'No spans' },
    { day: '2026-09-03', model: 'gpt-5-mini', billed_usd: '21.205065', causes: 'No spans' },
  ])
  expect(stderr).toContain('openai-costs.page1.json: $0.00 of $22.87 counts')
  expect(stderr).toContain("openai-dashboard-usage.csv: This is OpenAI's usage export")
  expect(status).toBe(1)
})
