import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import protobuf from 'protobufjs'
import { LongText } from '../../ingest/formats/raw-span.ts'
import { decodeRequest } from '../../ingest/formats/request.ts'
import { readSpanFile } from '../support/span-file.ts'

const CASES = fileURLToPath(new URL('../fixtures/cases/', import.meta.url))
export const fixtureNames = readdirSync(CASES, { recursive: true, encoding: 'utf8' }).filter((name) =>
  /(?:\d\d|traces)\.\w+$/.test(name),
)
export const fixture = (name) => readFileSync(CASES + name)

export const { root: schema } = protobuf.parse(`syntax = "proto3";
  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; string schema_url = 3; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
  message Scope { string name = 1; string version = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9;
    repeated Event events = 11; repeated Link links = 13; Status status = 15; fixed32 flags = 16;
  }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message Link { bytes trace_id = 1; bytes span_id = 2; }
  message Status { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue { oneof value {
    string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
    ArrayValue array_value = 5; KeyValueList kvlist_value = 6; bytes bytes_value = 7;
  } }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
  message RpcStatus { int32 code = 1; string message = 2; }`)
const Request = schema.lookupType('Request')

export const TRACE = '5b8efff798038103d269b633813fc60c'
export const otlpSpan = (number, fields = {}) => ({
  traceId: TRACE,
  spanId: number.toString(16).padStart(16, '0'),
  name: `span ${number}`,
  startTimeUnixNano: '1789466400000000000',
  ...fields,
})
export const otlp = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] })

/** Encodes an OTLP JSON document with protobufjs. */
export function toProtobuf(document) {
  const withBytes = JSON.parse(JSON.stringify(document), (key, value) =>
    /^(trace|span|parentSpan)Id$/.test(key) ? Buffer.from(value, 'hex') : value,
  )
  return Buffer.from(Request.encode(Request.fromObject(withBytes)).finish())
}

/** Decodes with protobufjs, to JSON with base64 ids. */
export const fromProtobuf = (bytes) => Request.toObject(Request.decode(bytes), { longs: String, bytes: String })

/** A length-delimited protobuf field. */
export const field = (number, ...parts) =>
  Buffer.from(
    protobuf.Writer.create()
      .uint32(number * 8 + 2)
      .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
      .finish(),
  )

export function framed(...requests) {
  return Buffer.concat(
    requests.flatMap((request) => [Buffer.from(request.length.toString(16).padStart(8, '0'), 'hex'), request]),
  )
}

function expand(value) {
  if (value instanceof LongText) return value.toString()
  if (Array.isArray(value)) return value.map(expand)
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item)]))
}
const asObject = ({ keys, values }) => Object.fromEntries(keys.map((key, index) => [key, expand(values[index])]))

/** A span as plain data, without its line. */
function plain({ line: _line, ...span }) {
  return {
    ...span,
    resource: asObject(span.resource),
    attributes: asObject(span.attributes),
    events: (span.events?.() ?? []).map((event) => ({ ...event, attributes: asObject(event.attributes) })),
  }
}

export function decode(body, encoding = 'json') {
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body))
  const { spans, problems } = decodeRequest(bytes, encoding)
  return { spans: spans.map(plain), problems }
}

async function* chunked(content, sizes = [65_536]) {
  const bytes = Buffer.from(content)
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length]
    yield bytes.subarray(at, at + size)
    at += size
  }
}

export async function read(content, sizes?) {
  const pieces = []
  for await (const piece of readSpanFile(chunked(content, sizes))) pieces.push(piece)
  const spans = pieces.flatMap((piece) => piece.spans)
  return {
    spans: spans.map(plain),
    lines: spans.map((span) => span.line),
    problems: pieces.flatMap((piece) => piece.problems),
  }
}
