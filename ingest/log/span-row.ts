import { LRUCache } from 'lru-cache'
import type { UsageParts } from '../../pricing/usage.ts'
import { count, countMap, flag, label, labelMap, text, usd, wide } from '../../schema/native/block.ts'
import type { Reader, Strings } from '../../schema/native/read.ts'
import type { Pairs, Span, SpanKind } from '../span.ts'
import { keyOf } from './keys.ts'

/** The columns of `span_log`, but for the batch. */
export const SPAN_FIELDS = {
  trace_key: wide((span: Span) => keyOf(span.traceId)),
  trace_id: label((span: Span) => span.traceId),
  span_id: text((span: Span) => span.spanId),
  parent_span_id: text((span: Span) => span.parentId),
  name: label((span: Span) => span.name),
  start_ms: wide((span: Span) => span.startMs),
  duration_ms: count((span: Span) => span.endMs - span.startMs),
  failed: flag((span: Span) => Number(span.failed)),
  scope: label((span: Span) => span.scope),
  kind: label((span: Span) => span.kind),
  operation: label((span: Span) => span.operation),
  agent: label((span: Span) => span.agent),
  step: label((span: Span) => span.step),
  tool: label((span: Span) => span.tool),
  response_model: label((span: Span) => span.responseModel),
  request_model: label((span: Span) => span.requestModel),
  provider: label((span: Span) => span.provider),
  host: label((span: Span) => span.host),
  tier: label((span: Span) => span.tier),
  response_id: text((span: Span) => span.responseId),
  has_usage: flag((span: Span) => Number(span.usage !== null)),
  input_tokens: count((span: Span) => span.usage?.input ?? 0),
  cache_read_tokens: count((span: Span) => span.usage?.cache_read ?? 0),
  cache_write_tokens: count((span: Span) => span.usage?.cache_write ?? 0),
  output_tokens: count((span: Span) => span.usage?.output ?? 0),
  usage_parts: countMap((span: Span) => partPairs(span.usage?.parts)),
  repeats: count((span: Span) => span.repeats),
  reported_cost_usd: usd((span: Span) => span.reportedCost),
  finish_reason: label((span: Span) => span.finishReason),
  first_token_ms: count((span: Span) => span.firstTokenMs),
  input_hash: count((span: Span) => span.inputHash),
  input_bytes: count((span: Span) => span.inputBytes),
  output_bytes: count((span: Span) => span.outputBytes),
  details: labelMap((span: Span) => span.details),
  attributes: labelMap((span: Span) => span.attributes),
  resource: label((span: Span) => resourceText(span.resource)),
}

/** Those columns and the batch, as they are read back. */
export type SpanColumns = {
  [Name in keyof typeof SPAN_FIELDS]: Reader<ReturnType<(typeof SPAN_FIELDS)[Name]['read']>>
} & { batch: Reader<number>; parent_span_id: Strings }

const NO_PAIRS: Pairs = []
const resourceTexts = new WeakMap<Pairs, string>()
const resources = new LRUCache<string, Pairs>({ max: 10_000, memoMethod: (text) => JSON.parse(text) })
let lastResource = { text: '[]', pairs: NO_PAIRS }

export function spanAt(columns: SpanColumns, row: number): Span {
  const startMs = columns.start_ms.at(row)
  return {
    traceId: columns.trace_id.at(row),
    spanId: columns.span_id.at(row),
    parentId: columns.parent_span_id.at(row),
    name: columns.name.at(row),
    startMs,
    endMs: startMs + columns.duration_ms.at(row),
    failed: columns.failed.at(row) === 1,
    scope: columns.scope.at(row),
    kind: columns.kind.at(row) as SpanKind,
    operation: columns.operation.at(row),
    agent: columns.agent.at(row),
    step: columns.step.at(row),
    tool: columns.tool.at(row),
    responseModel: columns.response_model.at(row),
    requestModel: columns.request_model.at(row),
    provider: columns.provider.at(row),
    host: columns.host.at(row),
    tier: columns.tier.at(row),
    responseId: columns.response_id.at(row),
    usage:
      columns.has_usage.at(row) === 0
        ? null
        : {
            input: columns.input_tokens.at(row),
            cache_read: columns.cache_read_tokens.at(row),
            cache_write: columns.cache_write_tokens.at(row),
            output: columns.output_tokens.at(row),
            parts: partsOf(columns.usage_parts.at(row)),
          },
    repeats: columns.repeats.at(row),
    reportedCost: columns.reported_cost_usd.at(row),
    finishReason: columns.finish_reason.at(row),
    firstTokenMs: columns.first_token_ms.at(row),
    inputHash: columns.input_hash.at(row),
    inputBytes: columns.input_bytes.at(row),
    outputBytes: columns.output_bytes.at(row),
    details: columns.details.at(row),
    attributes: columns.attributes.at(row),
    resource: resourceOf(columns.resource.at(row)),
  }
}

/** All that the log keeps of a span, the same before it is stored and after it is read back. */
export function spanText(span: Span): string {
  return JSON.stringify(Object.values(SPAN_FIELDS).map(({ read }) => String(read(span))))
}

export function partPairs(parts: UsageParts | null | undefined): readonly (string | number)[] {
  if (!parts) return NO_PAIRS
  const pairs: (string | number)[] = []
  for (const part in parts) pairs.push(part, parts[part as keyof UsageParts] as number)
  return pairs
}

function partsOf(pairs: readonly (string | number)[]): UsageParts | null {
  if (pairs.length === 0) return null
  const parts: UsageParts = {}
  for (let at = 0; at < pairs.length; at += 2) parts[pairs[at] as keyof UsageParts] = pairs[at + 1] as number
  return parts
}

export function resourceText(resource: Pairs): string {
  let text = resourceTexts.get(resource)
  if (text === undefined) {
    text = JSON.stringify(resource)
    resourceTexts.set(resource, text)
  }
  return text
}

function resourceOf(text: string): Pairs {
  if (text !== lastResource.text) lastResource = { text, pairs: resources.memo(text) }
  return lastResource.pairs
}
