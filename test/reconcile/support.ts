import { readFileSync } from 'node:fs'
import { packagePath } from '../../config/package.ts'
import type { SpanSpec } from '../../demo/otlp.ts'
import type { TestLedger } from '../support/ledger.ts'

export const samplePath = (name: string) => packagePath('test', 'fixtures', 'bills', name)
export const sample = (name: string) => readFileSync(samplePath(name), 'utf8')

export async function loadBill(ledger: TestLedger, body: string | Uint8Array, query = {}) {
  const response = await ledger.request('/reconciliations', query, { method: 'POST', body })
  const answer = await response.json()
  if (!response.ok) throw new Error(`${response.status} ${answer.error}`)
  return answer
}

export const billed = async (ledger: TestLedger) => (await ledger.get('/reconciliations')).total.billed_usd

export const forgetBills = (ledger: TestLedger) => ledger.ledger.warehouse.engine.command('TRUNCATE TABLE bills')

let calls = 0

/** One call, with uncached input, cache reads, cache writes and output. */
export function call(time: string, model: string, tokens?: number[], attributes = {}): SpanSpec {
  const [input, read, write, output] = tokens ?? []
  return {
    traceId: `trace ${calls++}`,
    spanId: 'call',
    startMs: Date.parse(time.length === 10 ? `${time}T12:00Z` : time),
    attributes: {
      'gen_ai.operation.name': 'chat',
      'llm.model': model,
      'llm.input_tokens': input,
      'llm.cache_read_tokens': read,
      'llm.cache_creation_tokens': write,
      'llm.output_tokens': output,
      ...attributes,
    },
  }
}
