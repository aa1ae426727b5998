import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const CASES = join(import.meta.dirname, '../fixtures/cases')
const COUNTS = ['calls', 'unpriced_calls', 'input_tokens', 'cache_read_tokens', 'cache_write_tokens', 'output_tokens']

let previous: TestLedger | undefined

describe.each(
  readdirSync(CASES, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name),
)('%s', (set) => {
  test.each(readdirSync(join(CASES, set)))('%s', async (name) => {
    const folder = join(CASES, set, name)
    const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'))
    const warehouse = await (previous?.emptied() ?? testLedger())
    previous = warehouse
    // A file at a time, so that what arrives later has to correct what was already settled.
    for (const file of readdirSync(folder)
      .filter((file) => file !== 'expected.json')
      .sort()) {
      expect(await warehouse.load(readFileSync(join(folder, file)))).toMatchObject({ rejected: 0 })
    }

    const by = Object.keys(expected.by ?? {})
    const { total, rows } = await warehouse.report({ by })
    expect(total).toMatchObject(Object.fromEntries(COUNTS.map((count) => [count, expected[count] ?? 0])))
    expect(total.cost_usd).toBe(expected.cost_usd)
    for (const dimension of by) {
      const costs: Record<string, string> = {}
      for (const row of rows)
        costs[row[dimension]] = formatUsd(parseUsd(costs[row[dimension]] ?? 0) + parseUsd(row.cost_usd))
      // Models are shown under their catalogue names.
      if (dimension === 'model')
        expect(Object.values(costs)).toEqual(expect.arrayContaining(Object.values(expected.by.model)))
      else expect(costs).toMatchObject(expected.by[dimension])
    }
  })
})
