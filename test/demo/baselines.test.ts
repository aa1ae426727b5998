import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createClient } from '@clickhouse/client'
import { createChdbConnection } from 'chdb/connection'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { baselineCostSql, CREATE_BASELINE, fillBaselineSql } from '../../bench/baselines/query.ts'
import { workload } from '../../bench/workload.ts'
import { holdDirectory } from '../../schema/engine/data-directory.ts'
import { dataDirectory } from '../support/data-directory.ts'

const scratch = mkdtempSync(join(tmpdir(), 'spanledger-baselines-'))
afterAll(() => rmSync(scratch, { recursive: true }))
const from = Date.UTC(2026, 10, 1)
const to = Date.UTC(2026, 10, 3)

test('the ingest baseline has stored every span when it answers, in full and part-filled groups', async () => {
  const server = spawn(process.execPath, ['--import', 'tsx', 'bench/baselines/ingest.ts', join(scratch, 'ingest')])
  onTestFinished(async () => {
    server.kill()
    await once(server, 'exit')
  })
  const url = String(await once(server.stdout, 'data')).trim()
  const requests = [
    ...workload({ seed: 1, spans: 12_000, tenants: 200, prompts: true, from, to, encoding: 'protobuf' }),
  ]
  await Promise.all(requests.map(({ body }) => fetch(`${url}/v1/traces`, { method: 'POST', body })))
  expect(await (await fetch(`${url}/count`)).json()).toBe(requests.reduce((sum, { spans }) => sum + spans, 0))
})

test('the query baseline sums cost exactly by a label, a column or a tag', async () => {
  const { path, release } = await holdDirectory(dataDirectory)
  const client = createClient({ connection: createChdbConnection({ path }) })
  onTestFinished(() => client.close().finally(release))
  const steps = `(
    SELECT toDateTime64('2026-11-01', 3, 'UTC') + toIntervalDay(number) AS start_time, 5 AS duration_ms,
      't' AS trace_id, toString(number) AS span_id, '' AS parent_span_id, 'chat' AS name, 'call' AS kind,
      'app' AS service, '' AS environment, 'u1' AS user, '' AS session, if(number = 0, 'acme', '') AS tenant,
      '' AS business_type, '' AS business_path, '' AS agent, '' AS step, 'gpt-5' AS model, map('tier', 'pro') AS tags,
      1 AS input_tokens, 0 AS cache_read_tokens, 0 AS cache_write_tokens, 0 AS output_tokens,
      toDecimal128('0.100000000001', 12) * (number + 1) AS input_cost_usd, toDecimal128(0, 12) AS cache_read_cost_usd,
      cache_read_cost_usd AS cache_write_cost_usd, cache_read_cost_usd AS output_cost_usd,
      cache_read_cost_usd AS other_cost_usd, input_cost_usd AS cost_usd
    FROM numbers(3))`
  await client.command({ query: CREATE_BASELINE })
  await client.command({ query: fillBaselineSql(steps) })
  const costBy = async (dimension) =>
    (await client.query({ query: baselineCostSql(dimension, from, to), format: 'JSONEachRow' })).json()

  expect(await costBy('tenant')).toEqual([
    { label: '', cost_usd: '0.200000000002' },
    { label: 'acme', cost_usd: '0.100000000001' },
  ])
  expect(await costBy('user')).toEqual([{ label: 'u1', cost_usd: '0.300000000003' }])
  expect(await costBy('tag.tier')).toEqual([{ label: 'pro', cost_usd: '0.300000000003' }])
})
