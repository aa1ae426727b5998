import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readSpanFile } from '../support/span-file.ts'
import { decode, field, fixture, fixtureNames, framed, otlp, otlpSpan, read, toProtobuf } from './support.ts'

const documents = (count, padding = 0) =>
  Array.from({ length: count }, (_, n) =>
    otlp(otlpSpan(n + 1, { attributes: [{ key: 'text', value: { stringValue: '"}{\\华'.padEnd(padding, 'x') } }] })),
  )
const line = (document) => JSON.stringify(document)
const indented = (document) => JSON.stringify(document, null, 2)
const merged = (all) => ({ resourceSpans: all.flatMap((document) => document.resourceSpans) })
const names = ({ spans }) => spans.map((span) => span.name)

const LAYOUTS = {
  'JSON lines': (all) => all.map(line).join('\n'),
  'BOM, CRLF and blank lines': (all) => `\ufeff\r\n${all.map(line).join('\r\n\r\n')}\r\n`,
  'a blank first line': (all) => `\n${all.map(indented).join('\n')}`,
  'documents end to end': (all) => all.map(line).join(''),
  'a list': line,
  'an indented list': indented,
  'one document': (all) => line(merged(all)),
  'one indented document': (all) => indented(merged(all)),
  'one document without indentation': (all) => indented(merged(all)).replace(/^ +/gm, ''),
  protobuf: (all) => Buffer.concat(all.map(toProtobuf)),
  'framed protobuf': (all) => framed(Buffer.alloc(0), ...all.map(toProtobuf)),
  'gzip members': (all) => Buffer.concat(all.map((document) => gzipSync(`${line(document)}\n`))),
  'gzipped protobuf': (all) => gzipSync(toProtobuf(merged(all))),
}

test('every fixture reads as it decodes', async () => {
  for (const name of fixtureNames) {
    const { spans, problems } = await read(fixture(name))
    expect(spans.length, name).toBeGreaterThan(0)
    expect({ spans, problems }).toEqual(decode(fixture(name), name.endsWith('.pb') ? 'protobuf' : 'json'))
    expect(problems).toEqual([])
  }
})

describe.each(Object.entries(LAYOUTS))('%s', (_, write) => {
  test.each([
    ['small', documents(5), 7],
    ['over several windows', documents(250, 20_000), 300_000],
  ])('gives the same spans in any chunks: %s', async (_, all, maxChunk) => {
    const content = write(all)
    const expected = decode(all)
    const sizes = fc.array(fc.integer({ min: Math.ceil(maxChunk / 10), max: maxChunk }), { minLength: 1 })
    for (const sample of fc.sample(sizes, { seed: 2, numRuns: 2 })) {
      const { spans, problems } = await read(content, sample)
      expect({ spans, problems }).toEqual(expected)
    }
  })
})

test('protobuf that starts like JSON after a blank line is protobuf', async () => {
  const entry = toProtobuf(otlp(otlpSpan(1))).subarray(2)
  const bytes = field(1, entry, field(3, 'x'.repeat(121 - entry.length)))
  expect(bytes.toString('latin1', 0, 2)).toBe('\n{')
  expect(names(await read(bytes))).toEqual(['span 1'])
})

test('gives small pieces before the file has been read, and closes it when left', async () => {
  const chunk = Buffer.from(`${line(otlp(otlpSpan(1)))}\n`.repeat(100))
  let closed = false
  async function* endless() {
    try {
      for (;;) yield chunk
    } finally {
      closed = true
    }
  }
  for await (const piece of readSpanFile(endless())) {
    expect(piece.spans).toHaveLength(2048)
    break
  }
  expect(closed).toBe(true)
})

describe('damage', () => {
  const [first, second, third, fourth] = documents(4)

  test.each([
    ['lines', (cut) => [line(first), cut, line(third), line(fourth)].join('\n')],
    ['a list', (cut) => `[${line(first)},\n${cut}\n${line(third)},\n${line(fourth)}]`],
  ])('a line cut anywhere costs only itself: %s', async (_, write) => {
    for (let length = 1; length < line(second).length; length++) {
      const result = await read(write(line(second).slice(0, length)))
      expect(names(result), `cut at ${length}`).toEqual(['span 1', 'span 3', 'span 4'])
      expect(result.lines).toEqual([1, 3, 4])
      expect(result.problems.map((problem) => problem.line)).toEqual([2])
    }
  })

  test('an indented document cut anywhere costs only itself', async () => {
    for (let length = 1; length < indented(first).length; length++) {
      const result = await read(`${indented(first).slice(0, length)}\n${indented(second)}`)
      expect(names(result), `cut at ${length}`).toEqual(['span 2'])
      expect(result.problems).toHaveLength(1)
    }
  })

  test('lines are counted across windows', async () => {
    const lines = documents(600, 5000).map((document, n) => line(document).slice(0, n % 7 === 3 ? 18 : undefined))
    const result = await read(lines.join('\n'), [9973])
    expect(names(result)).toEqual(result.lines.map((number) => `span ${number}`))
    expect(result.problems.map((problem) => problem.line)).toEqual(Array.from({ length: 86 }, (_, n) => n * 7 + 4))
    expect(result.spans).toHaveLength(514)
  })

  test('a stray item or a missing end of a list is reported', async () => {
    const result = await read(`[null,${line(first)},"x",${line(second)}`)
    expect(names(result)).toEqual(['span 1', 'span 2'])
    expect(result.problems).toHaveLength(3)
  })

  test('a syntax error names its line and quotes no text', async () => {
    const { problems } = await read(`${line(first)}\n{\n"a": 1\n"b": 2\n}\n{"prompt": secret}`)
    expect(problems).toEqual([
      { line: 2, cause: expect.stringContaining('near line 4') },
      { line: 6, cause: "invalid JSON: Unexpected token 's'" },
    ])
  })

  test('a cut gzip keeps what came before', async () => {
    const bytes = gzipSync(LAYOUTS['JSON lines'](documents(3000)))
    const { spans, problems } = await read(bytes.subarray(0, bytes.length * 0.9))
    expect(spans.length).toBeGreaterThan(2500)
    expect(problems.at(-1).cause).toMatch(/gzip data is cut off/)
  })

  test('a damaged frame is reported by its offset, and the next one loads', async () => {
    const result = await read(framed(toProtobuf(first), Buffer.from([0x0a, 0x7f]), toProtobuf(third)))
    expect(names(result)).toEqual(['span 1', 'span 3'])
    expect(result.problems).toEqual([
      { line: 0, cause: expect.stringContaining(`byte ${toProtobuf(first).length + 10}`) },
    ])
  })

  test('cut protobuf keeps its whole requests', async () => {
    const result = await read(LAYOUTS.protobuf([first, second]).subarray(0, -5))
    expect(names(result)).toEqual(['span 1'])
    expect(result.problems[0].cause).toContain(`cut off inside the record at byte ${toProtobuf(first).length}`)
  })

  test.each([
    ['CSV', 'a,b,c\n'.repeat(20_000)],
    ['other JSON', '{"id":1}\n'.repeat(5000)],
    ['a log without steps', '{"level":"INFO"}\n'],
    ['UTF-16', Buffer.from(`\ufeff${LAYOUTS['JSON lines'](documents(3))}`, 'utf16le')],
    ['zeros', Buffer.alloc(5000)],
  ])('%s gives one problem', async (_, content) => {
    expect((await read(content)).problems).toEqual([{ line: 1, cause: expect.stringMatching(/^no spans found/) }])
  })

  test.each(['', '\n', '[]', '{}'])('%j is empty', async (content) => {
    expect(await read(content)).toEqual({ spans: [], lines: [], problems: [] })
  })
})
