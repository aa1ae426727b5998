import { plainId, requireIds } from '../ids.ts'
import type { JsonFormat } from '../json-format.ts'
import { isObject, type JsonObject, lazyEvents, readAttributes, textOf } from '../json-values.ts'
import type { RawSpan } from '../raw-span.ts'
import { timeToMs } from '../times.ts'
import { endAfter, type Fields, fieldsOf, hasFailed, NO_RESOURCE, toAttributes } from './fields.ts'

/** One span a record, with its ids and times at the top and its attributes as a plain object. */
export const flatSpan: JsonFormat = {
  // Log lines carry trace and span ids too, so ids alone do not make a span.
  recognises: (record) =>
    'start_time' in record || 'startTime' in record
      ? ['span_id', 'spanId', 'trace_id', 'traceId', 'context', 'attributes'].some((key) => key in record)
      : 'span_id' in record && 'attributes' in record,
  read(record, line, batch) {
    // OpenTelemetry's Python console exporter keeps the ids under `context`.
    const ids = isObject(record.context) && 'span_id' in record.context ? record.context : record
    const resource = isObject(record.resource)
      ? readAttributes(record.resource.attributes ?? record.resource)
      : NO_RESOURCE
    const traceId = plainId(ids.trace_id ?? ids.traceId)
    const spanId = plainId(ids.span_id ?? ids.spanId)
    batch.add(toSpan(record, { traceId, spanId, resource, line }, fieldsOf(record)))
  },
}

export function toSpan(
  record: JsonObject,
  { traceId, spanId, resource, line }: Pick<RawSpan, 'traceId' | 'spanId' | 'resource' | 'line'>,
  fields: Fields,
): RawSpan {
  requireIds(traceId, spanId)
  const startMs = timeToMs(record.start_time ?? record.startTime ?? record.timestamp, 'start_time')
  return {
    traceId,
    spanId,
    parentId: plainId(record.parent_span_id ?? record.parent_id ?? record.parentSpanId ?? record.parentId),
    name: textOf(record.name),
    startMs,
    endMs: timeToMs(record.end_time ?? record.endTime, 'end_time') || endAfter(startMs, record.duration_ms),
    failed: hasFailed(record),
    scope: '',
    resource,
    attributes: toAttributes(fields),
    events: lazyEvents(record.events, (event) => timeToMs(event.time ?? event.timestamp, 'time')),
    line,
  }
}
