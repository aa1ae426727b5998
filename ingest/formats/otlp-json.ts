import type { Batch } from './batch.ts'
import { otlpId, requireIds } from './ids.ts'
import { type JsonFormat, readEach } from './json-format.ts'
import {
  isFailure,
  isObject,
  type JsonObject,
  lazyEvents,
  listOf,
  objectOf,
  readAttributes,
  textOf,
} from './json-values.ts'
import type { Attributes, RawSpan } from './raw-span.ts'
import { nanosToMs } from './times.ts'

// OTLP asks for camelCase, but generic protobuf libraries can write the fields' own names.
export const otlpRequest: JsonFormat = {
  recognises: (record) =>
    [record.resourceSpans, record.resource_spans].some((list) => list === null || Array.isArray(list)),
  read(record, line, batch) {
    const entries = listOf(record.resourceSpans ?? record.resource_spans, 'resourceSpans')
    readEach(entries, 'resourceSpans', line, batch, (entry, index) =>
      readResourceSpans(objectOf(entry, 'it'), `resourceSpans[${index}].`, line, batch),
    )
  },
}

/** One entry of `resourceSpans` by itself: a line of Traccia's `traces.jsonl`, or a piece of a large document. */
export const otlpResourceSpans: JsonFormat = {
  recognises: (record) =>
    'scopeSpans' in record || 'scope_spans' in record || ('resource' in record && Object.keys(record).length === 1),
  read: (record, line, batch) => readResourceSpans(record, '', line, batch),
}

function readResourceSpans(record: JsonObject, path: string, line: number, batch: Batch): void {
  const resource = readAttributes(objectOf(record.resource ?? {}, 'resource').attributes)
  const groups = listOf(record.scopeSpans ?? record.scope_spans, 'scopeSpans')
  readEach(groups, `${path}scopeSpans`, line, batch, (item, index) => {
    const group = objectOf(item, 'it')
    const scope = isObject(group.scope) ? textOf(group.scope.name) : ''
    readEach(listOf(group.spans, 'spans'), `${path}scopeSpans[${index}].spans`, line, batch, (span) =>
      batch.add(readSpan(objectOf(span, 'a span'), scope, resource, line)),
    )
  })
}

function readSpan(span: JsonObject, scope: string, resource: Attributes, line: number): RawSpan {
  const traceId = otlpId(span.traceId ?? span.trace_id)
  const spanId = otlpId(span.spanId ?? span.span_id)
  requireIds(traceId, spanId)
  return {
    traceId,
    spanId,
    parentId: otlpId(span.parentSpanId ?? span.parent_span_id),
    name: textOf(span.name),
    startMs: nanosToMs(span.startTimeUnixNano ?? span.start_time_unix_nano, 'startTimeUnixNano'),
    endMs: nanosToMs(span.endTimeUnixNano ?? span.end_time_unix_nano, 'endTimeUnixNano'),
    failed: isFailure(span.status),
    scope,
    resource,
    attributes: readAttributes(span.attributes),
    events: lazyEvents(span.events, eventTime),
    line,
  }
}

function eventTime(event: JsonObject): number {
  return nanosToMs(event.timeUnixNano ?? event.time_unix_nano, 'timeUnixNano')
}
