import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { UserError } from '../../config/errors.ts'
import { MAX_ATTRIBUTES_PER_SPAN, MAX_REQUEST_BYTES, MAX_VALUE_DEPTH } from '../../ingest/formats/limits.ts'
import { decode, field, fixture, fixtureNames, framed, otlp, otlpSpan, read, TRACE, toProtobuf } from './support.ts'

const ids = [field(1, Buffer.from(TRACE, 'hex')), field(2, Buffer.alloc(8, 1))]
const repeated = (unit, bytes = MAX_REQUEST_BYTES - 100) => Buffer.alloc(bytes - (bytes % unit.length), unit)

function expectSound({ spans, problems }) {
  for (const span of spans) {
    expect([span.traceId, span.spanId]).not.toContain('')
    expect([span.startMs, span.endMs]).not.toContain(Number.NaN)
  }
  for (const { cause } of problems) expect(cause.length).toBeLessThan(700)
}

function decodeOrRefuse(body, encoding) {
  try {
    return decode(body, encoding)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { spans: [], problems: [{ line: 0, cause: error.message }] }
  }
}

test('mutated bytes give only spans, problems or a refusal', async () => {
  const samples = fixtureNames.filter((name) => /plain|traccia|otel-/.test(name)).map(fixture)
  const binary = fixture(fixtureNames.find((name) => name.endsWith('.pb')))
  samples.push(binary, framed(binary, binary), gzipSync(binary))
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 })
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...samples), edits, fc.option(fc.nat(), { freq: 2 }), async (sample, all, cut) => {
      const bytes = Buffer.from(sample.subarray(0, cut === null ? undefined : 1 + (cut % sample.length)))
      for (const [at, byte] of all) bytes[at % bytes.length] = byte
      expectSound(decodeOrRefuse(bytes, 'protobuf'))
      expectSound(decodeOrRefuse(bytes, 'json'))
      expectSound(await read(bytes))
    }),
    { seed: 3, numRuns: 1000 },
  )
})

test('a JSON value of the wrong type anywhere gives only spans, problems or a refusal', () => {
  const names = ['step-log/01.jsonl', 'step-spans/01.jsonl', 'crew-in-four-traces/traces.jsonl']
  const texts = names.map((name) => fixture(`plain/${name}`).toString().split('\n')[0])
  texts.push(fixture('plain/tracer-summary/01.json').toString(), fixture('reported/export-resent/01.json').toString())
  for (const text of texts) {
    for (const wrong of [null, -1.5, 1e300, 'x', true, [null], { toString: 1, valueOf: 1 }]) {
      for (let target = 0, seen = 1; target < seen; target++) {
        seen = 0
        const document = JSON.parse(text, (_, value) => (seen++ === target ? wrong : value))
        expectSound(decodeOrRefuse(JSON.stringify(document), 'json'))
      }
    }
  }
})

test('a span that is too deep or too wide is a problem, and the next one loads', () => {
  let nested = field(1, 'leaf')
  for (let depth = 0; depth < 3000; depth++) nested = field(5, field(1, nested))
  const deepProtobuf = field(1, field(2, field(2, ...ids, field(9, field(2, nested))), field(2, ...ids)))
  let value = {}
  for (let depth = 0; depth <= MAX_VALUE_DEPTH; depth++) value = { arrayValue: { values: [value] } }
  const deep = otlp(otlpSpan(1, { attributes: [{ key: 'k', value }] }), otlpSpan(2))
  const wide = otlp(otlpSpan(1, { attributes: Array(MAX_ATTRIBUTES_PER_SPAN + 1).fill({ key: 'k' }) }), otlpSpan(2))

  for (const result of [
    decode(deepProtobuf, 'protobuf'),
    decode(deep),
    decode(wide),
    decode(toProtobuf(wide), 'protobuf'),
  ]) {
    expect(result.spans).toHaveLength(1)
    expect(result.problems).toEqual([{ line: expect.any(Number), cause: expect.stringContaining('more than') }])
  }
})

test.each([
  ['empty spans', 'protobuf', () => field(1, field(2, repeated(field(2))))],
  ['tiny spans', 'protobuf', () => field(1, field(2, repeated(field(2, ...ids))))],
  ['empty resources', 'protobuf', () => repeated(field(1))],
  ['empty values', 'protobuf', () => field(1, field(2, field(2, field(9, field(2, field(5, repeated(field(1))))))))],
  ['empty spans', 'json', () => `{"scopeSpans":[{"spans":[${repeated('{},')}{}]}]}`],
  ['empty records', 'json', () => repeated('{}\n')],
  ['empty lists', 'json', () => repeated('[]')],
  ['open lists', 'json', () => repeated('[')],
  ['open objects', 'json', () => repeated('{"a":\n')],
  ['a byte too many', 'json', () => Buffer.alloc(MAX_REQUEST_BYTES + 1, ' ')],
])('a full request of %s in %s is refused quickly', (_, encoding, build) => {
  const body = Buffer.from(build())
  const before = process.cpuUsage()
  expect(() => decode(body, encoding)).toThrow(/more than|larger than/)
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(4)
})
