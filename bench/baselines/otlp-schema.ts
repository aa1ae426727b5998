import protobuf from 'protobufjs'

const { root } = protobuf.parse(`
  syntax = "proto3";
  message ExportTraceServiceRequest { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
  message Scope { string name = 1; string version = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11; Status status = 15;
  }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message Status { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message ArrayValue { repeated AnyValue values = 1; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5;
    }
  }
`)

/** The parts of OTLP's trace request that the workloads use. */
export const ExportTraceServiceRequest = root.lookupType('ExportTraceServiceRequest')

export interface Long {
  toNumber(): number
}

export interface AnyValue {
  stringValue?: string | null
  boolValue?: boolean | null
  intValue?: Long | null
  doubleValue?: number | null
  arrayValue?: { values: AnyValue[] } | null
}

export interface KeyValue {
  key: string
  value: AnyValue
}

export interface DecodedSpan {
  traceId: Buffer
  spanId: Buffer
  parentSpanId: Buffer
  name: string
  kind: number
  startTimeUnixNano: Long
  endTimeUnixNano: Long
  attributes: KeyValue[]
  events: { name: string; attributes: KeyValue[] }[]
  status: { code: number } | null
}

export interface DecodedRequest {
  resourceSpans: {
    resource: { attributes: KeyValue[] } | null
    scopeSpans: { scope: { name: string } | null; spans: DecodedSpan[] }[]
  }[]
}
