import { parse } from 'csv-parse/sync'
import { expect, test } from 'vitest'
import { run, scratchPath } from '../operations/processes.ts'
import { samplePath } from './support.ts'

test('the command compares the bills that load, and fails on the one that does not', async () => {
  const bills = ['openai-costs.page1.json', 'openai-dashboard-usage.csv', 'openai-dashboard-cost.csv'].map(samplePath)
  const { code, stdout, stderr } = await run(['reconcile', ...bills, '--data', scratchPath('bills'), '--format', 'csv'])
  expect(parse(stdout, { columns: true })).toMatchObject([
    { day: '2026-09-01', model: 'gpt-5-mini', billed_usd: '22.873475', causes: 'No spans' },
    { day: '2026-09-03', model: 'gpt-5-mini', billed_usd: '21.205065', causes: 'No spans' },
  ])
  expect(stderr).toContain('openai-costs.page1.json: $0.00 of $22.87 counts')
  expect(stderr).toContain("openai-dashboard-usage.csv: This is OpenAI's usage export")
  expect(code).toBe(1)
})
