import { ExportTraceServiceRequest } from '../../bench/baselines/otlp-schema.ts'

const hex = (base64 = '') => Buffer.from(base64, 'base64').toString('hex')

function plainValue(value) {
  if (value.arrayValue) return (value.arrayValue.values ?? []).map(plainValue)
  return value.stringValue ?? value.boolValue ?? Number(value.intValue ?? value.doubleValue)
}

const plainAttributes = (pairs = []) => Object.fromEntries(pairs.map(({ key, value }) => [key, plainValue(value)]))

function flatten(request, id) {
  return (request.resourceSpans ?? []).flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ scope, spans }) =>
      spans.map((span) => ({
        traceId: id(span.traceId),
        spanId: id(span.spanId),
        parentId: id(span.parentSpanId),
        name: span.name ?? '',
        scope: scope.name,
        start: BigInt(span.startTimeUnixNano),
        end: BigInt(span.endTimeUnixNano),
        error: span.status?.code === 2,
        attributes: plainAttributes(span.attributes),
        events: (span.events ?? []).map((event) => [event.name, event.timeUnixNano, plainAttributes(event.attributes)]),
        resource: plainAttributes(resource.attributes),
      })),
    ),
  )
}

export function decodeProtobuf(body) {
  return flatten(
    ExportTraceServiceRequest.toObject(ExportTraceServiceRequest.decode(body), { longs: String, bytes: String }),
    hex,
  )
}

export function decodeJson(body) {
  return flatten(JSON.parse(body.toString()), (id = '') => id)
}
