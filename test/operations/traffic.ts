import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { workload } from '../../bench/workload.ts'
import type { SpanSpec } from '../../demo/otlp.ts'
import type { Sums } from '../../demo/totals.ts'
import { parseUsd } from '../../pricing/money.ts'

export const MONTH = '2026-09'
const PERIOD = { from: Date.UTC(2026, 8, 10), to: Date.UTC(2026, 8, 16) }

/** Seeded requests, and a check of a report by tenant against the generator's own totals. */
export function traffic(spans: number, { seed = 1, period = PERIOD } = {}) {
  const requests = [...workload({ seed, spans, tenants: 20, prompts: false, encoding: 'protobuf', ...period })]
  const { totals } = requests[0]
  const bodies = requests.map(({ body }) => body)
  return {
    bodies,
    file: Buffer.concat(bodies),
    expectIn(report): void {
      expect(sumsOf(report.total)).toEqual(totals.overall)
      expect(new Map(report.rows.map((row) => [row.tenant, sumsOf(row)]))).toEqual(totals.byTenant)
    },
  }
}

function sumsOf(row): Sums {
  return {
    runs: row.runs,
    calls: row.calls,
    unpricedCalls: row.unpriced_calls,
    input: row.input_tokens,
    cacheRead: row.cache_read_tokens,
    cacheWrite: row.cache_write_tokens,
    output: row.output_tokens,
    costPicodollars: parseUsd(row.cost_usd),
  }
}

/** A call that costs $0.0028. */
export function call(spanId: string, { attributes, ...rest }: Partial<SpanSpec> = {}): SpanSpec {
  const usage = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': 'gpt-4.1',
    'gen_ai.usage.input_tokens': 1000,
    'gen_ai.usage.output_tokens': 100,
  }
  return { spanId, attributes: { ...usage, ...attributes }, ...rest }
}

export function exportRequest(body: Uint8Array): RequestInit {
  return { method: 'POST', body, headers: { 'content-type': 'application/x-protobuf' } }
}

export async function until(condition: () => unknown, timeoutMs = 90_000, pauseMs = 50): Promise<void> {
  const deadline = Date.now() + timeoutMs
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${condition}`)
    await sleep(pauseMs)
  }
}
