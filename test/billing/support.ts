import { createHash } from 'node:crypto'
import Big from 'big.js'
import { parse } from 'csv-parse/sync'
import { unzipSync } from 'fflate'
import type { SpanSpec } from '../../demo/otlp.ts'
import type { TestLedger } from '../support/ledger.ts'

/** At these rates a million input tokens cost a dollar, whatever the catalogue says. */
export function prices(input = 1) {
  return `
prices:
  - model: house-*
    rates: { input: ${input}, output: 4, cache_read: 0.1, cache_write: 1.25 }
`
}

export interface Call {
  id: string
  at: string
  tenant?: string
  /** Uncached input. */
  tokens: number
  output?: number
  cacheRead?: number
  cacheWrite?: number
  model?: string
  path?: string
  parentId?: string
  attributes?: SpanSpec['attributes']
}

export function call({ id, at, tenant, tokens, output = 0, cacheRead = 0, cacheWrite = 0, ...rest }: Call): SpanSpec {
  return {
    traceId: id,
    spanId: id,
    parentId: rest.parentId,
    name: 'chat',
    startMs: Date.parse(at),
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'inhouse',
      'gen_ai.request.model': rest.model ?? 'house-1',
      'gen_ai.response.id': id,
      'gen_ai.usage.input_tokens': tokens + cacheRead + cacheWrite,
      'gen_ai.usage.cache_read.input_tokens': cacheRead,
      'gen_ai.usage.cache_creation.input_tokens': cacheWrite,
      'gen_ai.usage.output_tokens': output,
      business_path: rest.path ?? 'support',
      tenant_id: tenant,
      ...rest.attributes,
    },
  }
}

export function sum(values: (string | number)[]) {
  return values.reduce((total: Big, value) => total.plus(value), new Big(0)).toFixed()
}

export async function download(ledger: TestLedger, query: Parameters<TestLedger['request']>[1]) {
  const response = await ledger.request('/export', query)
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`)
  return Buffer.from(await response.arrayBuffer())
}

export function records(csv: Buffer): Record<string, string>[] {
  return parse(csv, { columns: true, bom: true })
}

export async function statement(ledger: TestLedger, period: string, query = {}) {
  return ledger.get('/export', { period, format: 'json', ...query })
}

export function close(ledger: TestLedger, month: string, body = {}) {
  return ledger.post(`/periods/${month}/close`, body)
}

export const FORMATS = ['csv', 'xlsx', 'focus', 'json', 'html']

/** All the text of an export, that of a workbook's parts included. */
export function textOf(file: Buffer) {
  if (!file.toString('latin1', 0, 2).startsWith('PK')) return file.toString()
  return Object.values(unzipSync(file)).reduce((text, part) => text + Buffer.from(part).toString(), '')
}

export function sha256(file: Uint8Array) {
  return createHash('sha256').update(file).digest('hex')
}
