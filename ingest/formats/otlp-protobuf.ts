import { Batch, causeOf } from './batch.ts'
import { requireIds } from './ids.ts'
import { MAX_EVENTS_PER_SPAN, REQUEST_QUOTA } from './limits.ts'
import { readAttribute, readAttributeList, texts } from './protobuf-attributes.ts'
import type { Attributes, RawEvent, RawSpan } from './raw-span.ts'
import { Wire } from './wire.ts'

// Tags of opentelemetry/proto/trace/v1/trace.proto: the field's number times eight, plus its wire type.
export const RESOURCE_SPANS = 0x0a
const RESOURCE = 0x0a
const SCOPE_SPANS = 0x12
const SCOPE = 0x0a
const SCOPE_NAME = 0x0a
const SPAN = 0x12
const TRACE_ID = 0x0a
const SPAN_ID = 0x12
const PARENT_ID = 0x22
const NAME = 0x2a
const START = 0x39
const END = 0x41
const ATTRIBUTE = 0x4a
const EVENT = 0x5a
const STATUS = 0x7a
const STATUS_CODE = 0x18
const EVENT_TIME = 0x09
const EVENT_NAME = 0x12
const EVENT_ATTRIBUTE = 0x1a

const STATUS_ERROR = 2

/** Decodes an `ExportTraceServiceRequest`. Throws `Unreadable` when its outermost fields are broken. */
export function decodeProtobuf(body: Buffer, origin: number, batch: Batch): void {
  const wire = new Wire(body, origin)
  eachField(wire, body.length, RESOURCE_SPANS, () =>
    readPart(wire, body.length, batch, 'resourceSpans', (end) => readResourceSpans(wire, end, batch)),
  )
}

/** Calls `read` at each field with this tag, from the cursor to `end`. */
function eachField(wire: Wire, end: number, wanted: number, read: () => void): void {
  while (wire.at < end) {
    const tag = wire.varint(end)
    if (tag === wanted) read()
    else wire.skip(tag, end)
  }
}

/** A message's length is known before its content, so damage inside it spares what follows. */
function readPart(wire: Wire, outerEnd: number, batch: Batch, part: string, read: (end: number) => void): void {
  const end = wire.fieldEnd(outerEnd)
  const start = wire.at
  try {
    read(end)
  } catch (thrown) {
    batch.reject(0, `${part} at ${wire.place(start)}: ${causeOf(thrown)}`)
  }
  wire.at = end
}

// The resource and the scope may follow their spans, so each gets a pass of its own.
function readResourceSpans(wire: Wire, end: number, batch: Batch): void {
  const start = wire.at
  const resource: Attributes = { keys: [], values: [] }
  batch.countValues(1)
  eachField(wire, end, RESOURCE, () => readAttributeList(wire, end, resource, batch, 0))
  wire.at = start
  eachField(wire, end, SCOPE_SPANS, () =>
    readPart(wire, end, batch, 'scopeSpans', (scopeEnd) => readScopeSpans(wire, scopeEnd, resource, batch)),
  )
}

function readScopeSpans(wire: Wire, end: number, resource: Attributes, batch: Batch): void {
  const start = wire.at
  let scope = ''
  batch.countValues(1)
  eachField(wire, end, SCOPE, () => {
    const scopeEnd = wire.fieldEnd(end)
    eachField(wire, scopeEnd, SCOPE_NAME, () => {
      scope = wire.string(texts, scopeEnd)
    })
  })
  wire.at = start
  batch.recognised = true
  const addSpan = (spanEnd: number): void => batch.add(readSpan(wire, spanEnd, scope, resource, batch))
  eachField(wire, end, SPAN, () => readPart(wire, end, batch, 'span', addSpan))
}

function readSpan(wire: Wire, end: number, scope: string, resource: Attributes, batch: Batch): RawSpan {
  const attributes: Attributes = { keys: [], values: [] }
  let traceId = ''
  let spanId = ''
  let parentId = ''
  let name = ''
  let startMs = 0
  let endMs = 0
  let failed = false
  let events: RawSpan['events'] = null
  while (wire.at < end) {
    const fieldStart = wire.at
    const tag = wire.varint(end)
    if (tag === ATTRIBUTE) readAttribute(wire, end, attributes, batch, 0)
    else if (tag === TRACE_ID) traceId = wire.id(end)
    else if (tag === SPAN_ID) spanId = wire.id(end)
    else if (tag === PARENT_ID) parentId = wire.id(end)
    else if (tag === NAME) name = wire.string(texts, end)
    else if (tag === START) startMs = wire.milliseconds(end)
    else if (tag === END) endMs = wire.milliseconds(end)
    else if (tag === STATUS) failed = readFailed(wire, end)
    else {
      if (tag === EVENT) events ??= lazyEvents(wire, fieldStart, end)
      wire.skip(tag, end)
    }
  }
  requireIds(traceId, spanId)
  return { traceId, spanId, parentId, name, startMs, endMs, failed, scope, resource, attributes, events, line: 0 }
}

function readFailed(wire: Wire, outerEnd: number): boolean {
  const end = wire.fieldEnd(outerEnd)
  let code = 0
  while (wire.at < end) {
    const tag = wire.varint(end)
    if (tag === STATUS_CODE) code = wire.varint(end)
    else wire.skip(tag, end)
  }
  return code === STATUS_ERROR
}

function lazyEvents(wire: Wire, start: number, end: number): () => RawEvent[] {
  return () => {
    const events: RawEvent[] = []
    const batch = new Batch(REQUEST_QUOTA)
    wire.at = start
    eachField(wire, end, EVENT, () => {
      const eventEnd = wire.fieldEnd(end)
      events.push(readEvent(wire, eventEnd, batch))
      wire.at = events.length < MAX_EVENTS_PER_SPAN ? eventEnd : end
    })
    return events
  }
}

function readEvent(wire: Wire, end: number, batch: Batch): RawEvent {
  const event: RawEvent = { name: '', timeMs: 0, attributes: { keys: [], values: [] } }
  try {
    while (wire.at < end) {
      const tag = wire.varint(end)
      if (tag === EVENT_ATTRIBUTE) readAttribute(wire, end, event.attributes, batch, 0)
      else if (tag === EVENT_NAME) event.name = wire.string(texts, end)
      else if (tag === EVENT_TIME) event.timeMs = wire.milliseconds(end)
      else wire.skip(tag, end)
    }
  } catch {
    // The span is already accepted, so a damaged event gives what came before the damage.
  }
  return event
}
