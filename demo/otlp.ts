import { createHash } from 'node:crypto'
import protobuf, { type Writer } from 'protobufjs/minimal.js'

export type AttributeValue = string | number | boolean | readonly AttributeValue[]

/** A key whose value is `undefined` is left out. */
export type Attributes = Readonly<Record<string, AttributeValue | undefined>>

export interface EventSpec {
  name: string
  /** Default: the end of the span. */
  timeMs?: number
  attributes?: Attributes
}

/** A span to encode. An id is hex of full length, or any other name, such as `root`, which stands for a stable id. */
export interface SpanSpec {
  spanId: string
  /** Default: `trace`. */
  traceId?: string
  parentId?: string
  /** Default: the span id as given. */
  name?: string
  /** Default: `app`. */
  scope?: string
  /** Epoch milliseconds. Default: `DEFAULT_START_MS`. */
  startMs?: number
  /** Default: a second after the start. */
  endMs?: number
  attributes?: Attributes
  error?: boolean
  events?: readonly EventSpec[]
  /** Spans that share one object are sent under one resource. Default: a service named `app`. */
  resource?: Attributes
}

export const DEFAULT_START_MS = Date.UTC(2026, 8, 15, 10)
const DEFAULT_RESOURCE = { 'service.name': 'app' }
const KIND_INTERNAL = 1
const STATUS_ERROR = 2
const HEX = /^[0-9a-f]+$/i

function hexId(id: string, length: number): string {
  return id.length === length && HEX.test(id) ? id : createHash('sha256').update(id).digest('hex').slice(0, length)
}

/** The trace id that is sent for a name. */
export function traceIdOf(name = 'trace'): string {
  return hexId(name, 32)
}

/** The span id that is sent for a name. */
export function spanIdOf(name: string): string {
  return hexId(name, 16)
}

const startOf = (span: SpanSpec): number => span.startMs ?? DEFAULT_START_MS
const endOf = (span: SpanSpec): number => span.endMs ?? startOf(span) + 1000

function nanoseconds(ms: number): bigint {
  const whole = Math.floor(ms)
  return BigInt(whole) * 1_000_000n + BigInt(Math.round((ms - whole) * 1e6))
}

function groupBy<Key>(spans: readonly SpanSpec[], keyOf: (span: SpanSpec) => Key): [Key, SpanSpec[]][] {
  const groups = new Map<Key, SpanSpec[]>()
  for (const span of spans) {
    const group = groups.get(keyOf(span))
    if (group) group.push(span)
    else groups.set(keyOf(span), [span])
  }
  return [...groups]
}

const byResource = (spans: readonly SpanSpec[]): [Attributes, SpanSpec[]][] =>
  groupBy(spans, (span) => span.resource ?? DEFAULT_RESOURCE)
const byScope = (spans: readonly SpanSpec[]): [string, SpanSpec[]][] => groupBy(spans, (span) => span.scope ?? 'app')

const varint = (field: number): number => field << 3
const fixed64 = (field: number): number => (field << 3) | 1
const delimited = (field: number): number => (field << 3) | 2

function writeValue(writer: Writer, field: number, value: AttributeValue): void {
  writer.uint32(delimited(field)).fork()
  if (typeof value === 'string') writer.uint32(delimited(1)).string(value)
  else if (typeof value === 'boolean') writer.uint32(varint(2)).bool(value)
  else if (typeof value !== 'number') {
    writer.uint32(delimited(5)).fork()
    for (const item of value) writeValue(writer, 1, item)
    writer.ldelim()
  } else if (Number.isSafeInteger(value)) writer.uint32(varint(3)).int64(value)
  else writer.uint32(fixed64(4)).double(value)
  writer.ldelim()
}

function writeAttributes(writer: Writer, field: number, attributes: Attributes = {}): void {
  for (const key in attributes) {
    const value = attributes[key]
    if (value === undefined) continue
    writer.uint32(delimited(field)).fork().uint32(delimited(1)).string(key)
    writeValue(writer, 2, value)
    writer.ldelim()
  }
}

function writeTime(writer: Writer, field: number, ms: number): void {
  const time = nanoseconds(ms)
  writer.uint32(fixed64(field))
  writer.fixed32(Number(BigInt.asUintN(32, time))).fixed32(Number(time >> 32n))
}

function writeSpan(writer: Writer, span: SpanSpec): void {
  writer.uint32(delimited(2)).fork()
  writer.uint32(delimited(1)).bytes(Buffer.from(traceIdOf(span.traceId), 'hex'))
  writer.uint32(delimited(2)).bytes(Buffer.from(spanIdOf(span.spanId), 'hex'))
  if (span.parentId) writer.uint32(delimited(4)).bytes(Buffer.from(spanIdOf(span.parentId), 'hex'))
  writer.uint32(delimited(5)).string(span.name ?? span.spanId)
  writer.uint32(varint(6)).uint32(KIND_INTERNAL)
  writeTime(writer, 7, startOf(span))
  writeTime(writer, 8, endOf(span))
  writeAttributes(writer, 9, span.attributes)
  for (const event of span.events ?? []) {
    writer.uint32(delimited(11)).fork()
    writeTime(writer, 1, event.timeMs ?? endOf(span))
    writer.uint32(delimited(2)).string(event.name)
    writeAttributes(writer, 3, event.attributes)
    writer.ldelim()
  }
  if (span.error) writer.uint32(delimited(15)).fork().uint32(varint(3)).uint32(STATUS_ERROR).ldelim()
  writer.ldelim()
}

/** An ExportTraceServiceRequest in OTLP's binary encoding. */
export function encodeProtobuf(spans: readonly SpanSpec[]): Buffer {
  const writer: Writer = protobuf.Writer.create()
  for (const [resource, ofResource] of byResource(spans)) {
    writer.uint32(delimited(1)).fork()
    writeAttributes(writer.uint32(delimited(1)).fork(), 1, resource)
    writer.ldelim()
    for (const [scope, ofScope] of byScope(ofResource)) {
      writer.uint32(delimited(2)).fork()
      writer.uint32(delimited(1)).fork().uint32(delimited(1)).string(scope).ldelim()
      for (const span of ofScope) writeSpan(writer, span)
      writer.ldelim()
    }
    writer.ldelim()
  }
  return Buffer.from(writer.finish(true))
}

function jsonValue(value: AttributeValue): object {
  if (typeof value === 'string') return { stringValue: value }
  if (typeof value === 'boolean') return { boolValue: value }
  if (typeof value !== 'number') return { arrayValue: { values: value.map(jsonValue) } }
  if (Number.isSafeInteger(value)) return { intValue: String(value) }
  return { doubleValue: Number.isFinite(value) ? value : String(value) }
}

function jsonAttributes(attributes: Attributes = {}): object[] {
  const pairs: object[] = []
  for (const key in attributes) {
    const value = attributes[key]
    if (value !== undefined) pairs.push({ key, value: jsonValue(value) })
  }
  return pairs
}

function jsonSpan(span: SpanSpec): object {
  return {
    traceId: traceIdOf(span.traceId),
    spanId: spanIdOf(span.spanId),
    parentSpanId: span.parentId ? spanIdOf(span.parentId) : undefined,
    name: span.name ?? span.spanId,
    kind: KIND_INTERNAL,
    startTimeUnixNano: String(nanoseconds(startOf(span))),
    endTimeUnixNano: String(nanoseconds(endOf(span))),
    attributes: jsonAttributes(span.attributes),
    events: span.events?.map((event) => ({
      timeUnixNano: String(nanoseconds(event.timeMs ?? endOf(span))),
      name: event.name,
      attributes: jsonAttributes(event.attributes),
    })),
    status: span.error ? { code: STATUS_ERROR } : undefined,
  }
}

/** An ExportTraceServiceRequest in OTLP's JSON encoding, on one line. */
export function encodeJson(spans: readonly SpanSpec[]): Buffer {
  const resourceSpans = byResource(spans).map(([resource, ofResource]) => ({
    resource: { attributes: jsonAttributes(resource) },
    scopeSpans: byScope(ofResource).map(([name, ofScope]) => ({ scope: { name }, spans: ofScope.map(jsonSpan) })),
  }))
  return Buffer.from(JSON.stringify({ resourceSpans }))
}
