import { sql } from 'kysely'
import { LRUCache } from 'lru-cache'
import type { UsageParts } from '../../pricing/usage.ts'
import type { TsvWriter } from '../../schema/tsv.ts'
import type { Pairs, Span, SpanKind } from '../span.ts'

/** A row of `span_log`, but for its batch and key. */
interface SpanRow {
  trace_id: string
  span_id: string
  parent_span_id: string
  name: string
  start_ms: number
  duration_ms: number
  failed: number
  scope: string
  kind: SpanKind
  operation: string
  agent: string
  step: string
  tool: string
  response_model: string
  request_model: string
  provider: string
  host: string
  tier: string
  response_id: string
  has_usage: number
  input_tokens: number
  cache_read_tokens: number
  cache_write_tokens: number
  output_tokens: number
  usage_parts: UsageParts
  repeats: number
  reported: string
  finish_reason: string
  first_token_ms: number
  input_hash: number
  input_bytes: number
  output_bytes: number
  detail_pairs: Pairs
  attribute_pairs: Pairs
  resource: string
}

/** In the order of `writeSpanRow`. */
export const SPAN_COLUMNS = `trace_id span_id parent_span_id name start_ms duration_ms failed scope kind operation
  agent step tool response_model request_model provider host tier response_id
  has_usage input_tokens cache_read_tokens cache_write_tokens output_tokens usage_parts repeats reported_picodollars
  finish_reason first_token_ms input_hash input_bytes output_bytes details attributes resource`.split(/\s+/)

const NO_PAIRS: Pairs = []
const resourceTexts = new WeakMap<Pairs, string>()
const resources = new LRUCache<string, Pairs>({ max: 10_000, memoMethod: (text) => JSON.parse(text) })

export function writeSpanRow(row: TsvWriter, span: Span): void {
  const { usage } = span
  row.text(span.traceId).text(span.spanId).text(span.parentId).text(span.name)
  row.integer(span.startMs).integer(span.endMs - span.startMs)
  row.flag(span.failed).text(span.scope).text(span.kind).text(span.operation)
  row.text(span.agent).text(span.step).text(span.tool)
  row.text(span.responseModel).text(span.requestModel).text(span.provider).text(span.host)
  row.text(span.tier).text(span.responseId)
  row.flag(usage !== null).integer(usage?.input ?? 0)
  row.integer(usage?.cache_read ?? 0).integer(usage?.cache_write ?? 0)
  row.integer(usage?.output ?? 0).map(partPairs(usage?.parts))
  row.integer(span.repeats).text(span.reportedCost === 0n ? '0' : String(span.reportedCost))
  row.text(span.finishReason).integer(span.firstTokenMs)
  row.integer(span.inputHash).integer(span.inputBytes).integer(span.outputBytes)
  row.map(span.details).map(span.attributes).text(resourceText(span.resource))
  row.endRow()
}

export function partPairs(parts: UsageParts | null | undefined): readonly (string | number)[] {
  if (!parts) return NO_PAIRS
  const pairs: (string | number)[] = []
  for (const part in parts) pairs.push(part, parts[part as keyof UsageParts] as number)
  return pairs
}

export function resourceText(resource: Pairs): string {
  let text = resourceTexts.get(resource)
  if (text === undefined) {
    text = JSON.stringify(resource)
    resourceTexts.set(resource, text)
  }
  return text
}

// Maps come back as arrays: a JSON object would reorder keys that look like numbers.
const pairsOf = (column: string): string => `arrayFlatten(arrayMap((k, v) -> [k, v], ${column}.keys, ${column}.values))`

export const SPAN_SELECTION = [
  sql
    .raw('* EXCEPT (batch, trace_key, reported_picodollars, details, attributes), toString(reported_picodollars)')
    .as('reported'),
  sql.raw(pairsOf('details')).as('detail_pairs'),
  sql.raw(pairsOf('attributes')).as('attribute_pairs'),
]

export function readSpanRow(selected: unknown): Span {
  const row = selected as SpanRow
  const usage = {
    input: row.input_tokens,
    cache_read: row.cache_read_tokens,
    cache_write: row.cache_write_tokens,
    output: row.output_tokens,
    parts: Object.keys(row.usage_parts).length > 0 ? row.usage_parts : null,
  }
  return {
    traceId: row.trace_id,
    spanId: row.span_id,
    parentId: row.parent_span_id,
    name: row.name,
    startMs: row.start_ms,
    endMs: row.start_ms + row.duration_ms,
    failed: row.failed === 1,
    scope: row.scope,
    kind: row.kind,
    operation: row.operation,
    agent: row.agent,
    step: row.step,
    tool: row.tool,
    responseModel: row.response_model,
    requestModel: row.request_model,
    provider: row.provider,
    host: row.host,
    tier: row.tier,
    responseId: row.response_id,
    usage: row.has_usage ? usage : null,
    repeats: row.repeats,
    reportedCost: BigInt(row.reported),
    finishReason: row.finish_reason,
    firstTokenMs: row.first_token_ms,
    inputHash: row.input_hash,
    inputBytes: row.input_bytes,
    outputBytes: row.output_bytes,
    details: row.detail_pairs,
    attributes: row.attribute_pairs,
    resource: resources.memo(row.resource),
  }
}
