import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DEFAULT_START_MS, encodeJson, encodeProtobuf, spanIdOf, traceIdOf } from '../../demo/otlp.ts'
import { decodeJson, decodeProtobuf } from './decode.ts'

test('a span needs only a name for its id, and names link parents to children', () => {
  const [root, child] = decodeProtobuf(
    encodeProtobuf([
      { spanId: 'root' },
      { spanId: '00f067aa0ba902b7', parentId: 'root', startMs: 1000.25, error: true },
    ]),
  )
  expect(root).toMatchObject({ name: 'root', traceId: traceIdOf(), spanId: spanIdOf('root'), parentId: '' })
  expect(root.traceId + root.spanId).toMatch(/^[0-9a-f]{48}$/)
  expect(root.start).toBe(BigInt(DEFAULT_START_MS) * 1_000_000n)
  expect(child).toMatchObject({ spanId: '00f067aa0ba902b7', parentId: root.spanId, end: 2_000_250_000n, error: true })
})

test('both encodings carry the same spans, with every attribute intact', () => {
  const scalar = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }),
    fc.boolean(),
    fc.maxSafeInteger(),
    fc.double().filter((value) => !Object.is(value, -0)),
  )
  const attributes = fc.dictionary(fc.stringMatching(/^[a-z.]+$/), fc.oneof(scalar, fc.array(scalar)), { maxKeys: 5 })
  const span = fc.record({
    spanId: fc.string(),
    startMs: fc.integer({ min: 1, max: 4e12 }),
    attributes,
    events: fc.array(fc.record({ name: fc.constant('event'), attributes }), { maxLength: 2 }),
  })
  fc.assert(
    fc.property(fc.array(span, { maxLength: 4 }), (spans) => {
      const decoded = decodeProtobuf(encodeProtobuf(spans))
      expect(decoded.map((one) => one.attributes)).toEqual(spans.map((one) => one.attributes))
      expect(decodeJson(encodeJson(spans))).toEqual(decoded)
    }),
    { seed: 1, numRuns: 60 },
  )
})
