import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { encodeExportResponse, encodeStatus } from '../../ingest/formats/otlp-response.ts'
import { LongText } from '../../ingest/formats/raw-span.ts'
import { decodeRequest } from '../../ingest/formats/request.ts'
import {
  decode,
  field,
  fixture,
  fixtureNames,
  fromProtobuf,
  otlp,
  otlpSpan,
  schema,
  TRACE,
  toProtobuf,
} from './support.ts'

function referenceValue(value = {}) {
  if (value.arrayValue) return (value.arrayValue.values ?? []).map(referenceValue)
  if (value.kvlistValue) return referenceAttributes(value.kvlistValue.values)
  if (value.intValue && Number.isSafeInteger(Number(value.intValue))) return Number(value.intValue)
  return Object.values(value)[0] ?? null
}
const referenceAttributes = (list = []) =>
  Object.fromEntries(list.map(({ key = '', value }) => [key, referenceValue(value)]))
const hex = (base64 = '') => Buffer.from(base64, 'base64').toString('hex').replace(/^0+$/, '')
const ms = (nanos = '0') => Number(BigInt(nanos) / 1_000_000n)

function referenceSpans(bytes) {
  return fromProtobuf(bytes).resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ scope, spans }) =>
      spans.map((span) => ({
        traceId: hex(span.traceId),
        spanId: hex(span.spanId),
        parentId: hex(span.parentSpanId),
        name: span.name ?? '',
        startMs: ms(span.startTimeUnixNano),
        endMs: ms(span.endTimeUnixNano),
        failed: span.status?.code === 2,
        scope: scope?.name ?? '',
        resource: referenceAttributes(resource?.attributes),
        attributes: referenceAttributes(span.attributes),
        events: (span.events ?? []).map((event) => ({
          name: event.name ?? '',
          timeMs: ms(event.timeUnixNano),
          attributes: referenceAttributes(event.attributes),
        })),
      })),
    ),
  )
}

function expectAgreement(bytes, document) {
  const expected = { spans: referenceSpans(bytes), problems: [] }
  expect(decode(bytes, 'protobuf')).toEqual(expected)
  expect(decode(document)).toEqual(expected)
}

describe('both encodings agree with protobufjs', () => {
  test('on every OTLP fixture', () => {
    const names = fixtureNames.filter((name) => !name.startsWith('plain') && !name.endsWith('.jsonl'))
    expect(names.length).toBeGreaterThan(80)
    for (const name of names) {
      const bytes = fixture(name)
      if (name.endsWith('.pb')) expectAgreement(bytes, fromProtobuf(bytes))
      else expectAgreement(toProtobuf(JSON.parse(bytes.toString())), bytes)
    }
  })

  test('on generated requests', () => {
    const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 60, size: 'max' }), fc.stringMatching(/^[ab]{0,9}$/))
    const key = fc.oneof(text, fc.constantFrom('__proto__', 'constructor'))
    const { attributes } = fc.letrec((tie) => ({
      attributes: fc.array(fc.record({ key, value: tie('value') }), { maxLength: 4 }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.record({ stringValue: text }),
        fc.record({ intValue: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String) }),
        fc.record({ intValue: fc.maxSafeInteger().map(String) }),
        fc.record({ doubleValue: fc.double({ min: 1e-300, max: 1e300, noNaN: true }) }),
        fc.record({ boolValue: fc.boolean() }),
        fc.record({ bytesValue: fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64')) }),
        fc.record({ arrayValue: fc.record({ values: fc.array(tie('value'), { maxLength: 3 }) }) }),
        fc.record({ kvlistValue: fc.record({ values: tie('attributes') }) }),
      ),
    }))
    const id = (bits) => fc.bigInt(1n, 2n ** BigInt(bits) - 1n).map((n) => n.toString(16).padStart(bits / 4, '0'))
    const nanos = fc.bigInt(0n, 2n ** 64n - 1n).map(String)
    const span = fc.record({
      traceId: id(128),
      spanId: id(64),
      parentSpanId: fc.oneof(id(64), fc.constantFrom('', '0'.repeat(16))),
      name: text,
      startTimeUnixNano: nanos,
      endTimeUnixNano: nanos,
      attributes,
      events: fc.array(fc.record({ name: text, timeUnixNano: nanos, attributes }), { maxLength: 2 }),
      links: fc.array(fc.record({ traceId: id(128), spanId: id(64) }), { maxLength: 1 }),
      status: fc.record({ code: fc.nat(2), message: text }),
      flags: fc.nat(),
    })
    const some = (item) => fc.array(item, { minLength: 1, maxLength: 2 })
    const scopeSpans = some(fc.record({ scope: fc.record({ name: text }), spans: some(span) }))
    const request = fc.record({ resourceSpans: some(fc.record({ resource: fc.record({ attributes }), scopeSpans })) })
    fc.assert(
      fc.property(request, (document) => expectAgreement(toProtobuf(document), document)),
      { seed: 1, numRuns: 150 },
    )
  })

  test('on more distinct strings than the cache holds', () => {
    const attribute = (n) => ({ key: `k${n % 9000}`, value: { stringValue: `${n}`.padEnd(n % 140, 'x') } })
    const document = otlp(...Array.from({ length: 12_000 }, (_, n) => otlpSpan(n + 1, { attributes: [attribute(n)] })))
    expectAgreement(toProtobuf(document), document)
  })
})

describe('protobuf', () => {
  const ids = [field(1, Buffer.from(TRACE, 'hex')), field(2, Buffer.alloc(8, 1))]
  const request = (...spans) => field(1, field(2, ...spans))

  test('reads fields in any order and skips unknown ones', () => {
    const attribute = [field(2, field(1, 'v')), field(1, 'k')]
    const span = field(2, field(99, 'new'), field(9, ...attribute), ...ids.toReversed())
    const body = field(1, field(2, span, field(1, field(1, 'scope'))), field(1, field(1, ...attribute)))
    expect(decode(Buffer.concat([field(7, 'new'), body]), 'protobuf').spans).toMatchObject([
      { traceId: TRACE, scope: 'scope', resource: { k: 'v' }, attributes: { k: 'v' } },
    ])
  })

  test('leaves long text undecoded', () => {
    const attributes = [128, 129].map((size) => ({ key: `${size}`, value: { stringValue: 'x'.repeat(size) } }))
    const [span] = decodeRequest(toProtobuf(otlp(otlpSpan(1, { attributes }))), 'protobuf').spans
    expect(span.attributes.values).toEqual(['x'.repeat(128), expect.any(LongText)])
  })

  test('spares the spans around a damaged one', () => {
    const { spans, problems } = decode(request(field(2, ...ids, [0x4a, 0x7f]), field(2, ...ids)), 'protobuf')
    expect(spans).toHaveLength(1)
    expect(problems).toEqual([{ line: 0, cause: expect.stringMatching(/^span at byte 6: .* past the end/) }])
  })

  test('gives what it can of a damaged event', () => {
    const events = [field(11, field(2, 'first'), [0x1a, 0x7f]), field(11, field(2, 'second'))]
    const { spans } = decode(request(field(2, ...ids, ...events)), 'protobuf')
    expect(spans[0].events.map((event) => event.name)).toEqual(['first', 'second'])
  })

  test('refuses a body that is cut off or is something else', () => {
    expect(() => decode(toProtobuf(otlp(otlpSpan(1))).subarray(0, 20), 'protobuf')).toThrow(/byte 2 runs past/)
    expect(() => decode(otlp(otlpSpan(1)), 'protobuf')).toThrow(/byte 0 is not a protobuf field/)
  })
})

describe('JSON', () => {
  test.each([
    ['1789516800000000000', 1789516800000],
    ['1789516799999999999', 1789516799999],
    ['1789516800001000000', 1789516800001],
    ['1789516800003000000', 1789516800003],
    ['1.789516800001e+18', 1789516800001],
  ])('floors the number %s', (digits, startMs) => {
    const attributes = { prompt: 'x": 1789516799999999999}', other: ': 1789516799999999999,' }
    const text = JSON.stringify(otlp(otlpSpan(1, { startTimeUnixNano: 'N', attributes }))).replace('"N"', digits)
    expect(decode(text).spans).toMatchObject([{ startMs, attributes }])
  })

  test('reads upper-case ids, enum names and the fields own names', () => {
    const span = { trace_id: TRACE.toUpperCase(), span_id: 'AB'.repeat(8), status: { code: 'STATUS_CODE_ERROR' } }
    expect(decode({ resource_spans: [{ scope_spans: [{ spans: [span] }] }] }).spans).toMatchObject([
      { traceId: TRACE, spanId: 'ab'.repeat(8), failed: true },
    ])
  })

  test.each([
    [{ spanId: 'not hex' }, /not hexadecimal/],
    [{ startTimeUnixNano: 'noon' }, /startTimeUnixNano must be nanoseconds/],
    [{ attributes: 5 }, /attributes must be a list/],
  ])('reports %j by its path', (fields, cause) => {
    const { spans, problems } = decode(otlp(otlpSpan(1, fields), otlpSpan(2)))
    expect(spans).toHaveLength(1)
    expect(problems[0].cause).toMatch(cause)
    expect(problems[0].cause).toContain('resourceSpans[0].scopeSpans[0].spans[0]')
  })

  test.each(['', '{}', '[]', ' \n', '{"resourceSpans":[]}', '{"resourceSpans":[{}]}'])('accepts %j', (body) => {
    expect(decode(body)).toEqual({ spans: [], problems: [] })
  })

  test.each(['{"resourceSpans":[', '{"resourceSpans":5}', '{a:1}', 'null', '[1,2]', '}', '\0', '{"resourceLogs":[]}'])(
    'refuses %j',
    (body) => expect(() => decode(body)).toThrow(/cannot be read as JSON spans: line 1/),
  )
})

test('a missing or all-zero id is a problem in both encodings', () => {
  const document = otlp(
    otlpSpan(0),
    otlpSpan(1, { traceId: '0'.repeat(32) }),
    otlpSpan(2, { traceId: '' }),
    otlpSpan(3),
  )
  for (const { spans, problems } of [decode(document), decode(toProtobuf(document), 'protobuf')]) {
    expect(spans.map((span) => span.name)).toEqual(['span 3'])
    expect(problems.map(({ cause }) => /its (\w+) id/.exec(cause)[1])).toEqual(['span', 'trace', 'trace'])
  }
})

test.each([
  ['Response', (encoding) => encodeExportResponse(encoding, 0, ''), {}],
  [
    'Response',
    (encoding) => encodeExportResponse(encoding, 300, '坏'),
    { partialSuccess: { rejectedSpans: '300', errorMessage: '坏' } },
  ],
  ['RpcStatus', (encoding) => encodeStatus(encoding, 'bad', 3), { code: 3, message: 'bad' }],
  ['RpcStatus', (encoding) => encodeStatus(encoding, 'bad'), { message: 'bad' }],
])('encodes a %s', (name, encode, expected) => {
  const type = schema.lookupType(name)
  expect(type.toObject(type.decode(encode('protobuf')), { longs: String })).toEqual(expected)
  expect(JSON.parse(Buffer.from(encode('json')).toString())).toEqual(expected)
})
