import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { UserError } from '../../config/errors.ts'
import { LongText } from '../../ingest/formats/raw-span.ts'
import { attributesOf, CASE_NAMES, entries, OPTIONS, rawCase, read, START } from './support.ts'

const CHAT = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o' }
const longText = (text: string) => new LongText(Buffer.from(`..${text}`), 2, 2 + Buffer.byteLength(text))

describe('invalid spans', () => {
  test.each([
    [{ startMs: 0 }, /no start time/],
    [{ startMs: START / 1000 }, /2000 to 2100/],
    [{ startMs: START * 1000 }, /2000 to 2100/],
    [{ endMs: START + 50 * 86_400_000 }, /49 days/],
    [{ parentId: 'a'.repeat(129) }, /128 characters/],
  ])('%o', (rest, cause) => expect(() => read({}, rest)).toThrow(cause))

  test.each([[-1], [1.5], ['many'], ['0x10'], [Number.NaN], [1_000_000_001], [true], [[1]]])(
    'a count of %o',
    (count) => {
      expect(() => read({ ...CHAT, 'gen_ai.usage.input_tokens': count })).toThrow(/^gen_ai.usage.input_tokens is /)
    },
  )

  test('a missing end becomes the start', () => expect(read({}, { endMs: 0 }).endMs).toBe(START))

  test.each([-1, 1e6, 'free', '1e999', Number.NaN])('a cost of %o is not reported', (cost) => {
    expect(read({ ...CHAT, 'llm.cost.usd': cost }).reportedCost).toBe(0n)
  })
})

test('any value under any known key gives a storable span or a UserError', async () => {
  const raws = (await Promise.all(CASE_NAMES.map(rawCase))).flat()
  const value = fc.oneof(
    fc.nat(),
    fc.double(),
    fc.jsonValue(),
    fc.json(),
    fc.constantFrom('\ud800', '😀'.repeat(300), "{'a': '"),
  )
  const property = fc.property(fc.constantFrom(...raws), fc.nat(), value, (raw, at, replacement) => {
    const { keys, values } = raw.attributes
    const attributes = { keys, values: values.map((old, index) => (index === at % keys.length ? replacement : old)) }
    let span: ReturnType<typeof read>
    try {
      span = read({}, { ...raw, attributes }, { ...OPTIONS, previews: true })
    } catch (error) {
      return error instanceof UserError
    }
    const { startMs: _start, endMs: _end, usage, ...rest } = span
    return [...Object.values(rest), ...Object.values(usage ?? {}), ...Object.values(usage?.parts ?? {})]
      .flat()
      .every((item) => {
        if (typeof item === 'string') return item.isWellFormed() && item.length <= 1000
        return typeof item !== 'number' || item === item >>> 0
      })
  })
  fc.assert(property, { seed: 1, numRuns: 5000 })
})

describe('kinds', () => {
  const tokens = { 'llm.model': 'gpt-4o', 'llm.input_tokens': 5 }
  test.each([
    ['anything', tokens, 'call'],
    ['agent.run', tokens, 'agent'],
    ['agent.step.execute', { ...tokens, 'step.type': 'retrieval' }, 'call'],
    ['search', { 'step.type': 'retrieval' }, 'retrieval'],
    ['triage', { ...tokens, 'step.name': 'plan', 'openinference.span.kind': 'AGENT' }, 'agent'],
    ['triage', { ...tokens, 'step.type': 'plan', 'gen_ai.operation.name': 'invoke_agent' }, 'agent'],
    ['sum', { 'llm.input_tokens': 5 }, 'other'],
    ['request', { 'metadata.model': 'gpt-4o', metadata: '{"input_tokens":5}' }, 'other'],
  ])('%s with %o is %s', (name, attributes, kind) => expect(read(attributes, { name }).kind).toBe(kind))

  test('zero counts are usage only on a call', () => {
    expect(read({ 'gen_ai.usage.input_tokens': 0 }).usage).toBeNull()
    expect(read({ ...CHAT, 'gen_ai.usage.input_tokens': 0 }).usage).not.toBeNull()
  })

  test('a task is a step, without its counter', () => {
    expect(read({ 'traceloop.span.kind': 'task', 'traceloop.entity.name': 'summarise_12' }).step).toBe('summarise')
  })
})

describe('what is kept', () => {
  test('tags stay; content, credentials and bookkeeping go', () => {
    const tags = {
      team: 'sre',
      cost_center: 7,
      plan: 'Basic subscription',
      client_id: 'c1',
      prompt_name: 'triage',
      tenant: 'sk-000123',
    }
    const keys =
      'result userPrompt db.statement exception.message http.request.header.x-org x-api-key access_token PASSWORD process.pid toolCallId ai.telemetry.metadata.question gen_ai.prompt.0.role'
    const values = ['Bearer abcdef123', 'sk-proj-abcdef', 'postgres://me:pw@db/x', '{"a":1}', 'é'.repeat(65)]
    const dropped = [
      ...keys.split(' ').map((key) => [key, 'hi']),
      ...values.map((value, index) => [`note${index}`, value]),
    ]
    const attributes = { ...tags, ...Object.fromEntries(dropped) }
    const span = read(attributes, { resource: attributesOf(attributes) })
    expect(entries(span.attributes)).toEqual({ ...tags, cost_center: '7' })
    expect(span.resource).toEqual(span.attributes)
  })

  test("the user's label keys stay, in metadata too, unless they are credentials", () => {
    const options = { previews: false, labelKeys: new Set(['http.host', 'query', 'api_key']) }
    const span = read({ 'http.host': 'acme.test', 'mastra.metadata.query': 'q', api_key: 'k' }, {}, options)
    expect(entries(span.attributes)).toEqual({ 'http.host': 'acme.test', query: 'q' })
  })

  test('labels survive the cap on tags, and long ones stay distinct', () => {
    const tags = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`tag${index}`, 'x']))
    const [a, b] = ['a', 'b'].map((end) =>
      entries(read({ ...tags, tenant_id: longText('t'.repeat(300) + end) }).attributes),
    )
    expect(Object.keys(a)).toHaveLength(33)
    expect(a.tenant_id).toHaveLength(256)
    expect(a.tenant_id).not.toBe(b.tenant_id)
  })

  test('a Python repr with quotes and constants', () => {
    const span = read({
      'metadata.requester_metadata': `{'tenant_id': "None's", 'vip': True, 'team': 'a\\'"\\xe9', 'x': None}`,
    })
    expect(entries(span.attributes)).toEqual({ tenant_id: "None's", vip: 'true', team: `a'"é` })
  })

  test('a prompt has one hash and size in every format, and a preview only on request', () => {
    const prompt = `key sk-proj-abcdef ${'é'.repeat(300)}`
    const span = read({ ...CHAT, 'gen_ai.input.messages': prompt })
    expect(read({ ...CHAT, 'gen_ai.input.messages': longText(prompt) })).toEqual(span)
    expect(span).toMatchObject({ inputBytes: 619, details: [] })
    expect(read({ ...CHAT, 'gen_ai.input.messages': `${prompt}!` }).inputHash).not.toBe(span.inputHash)
    const { details } = read({ ...CHAT, 'gen_ai.input.messages': prompt }, {}, { ...OPTIONS, previews: true })
    expect(details).toEqual(['input_preview', `key [redacted] ${'é'.repeat(185)}`])
  })

  test("an error's class is kept, and not its message", () => {
    const span = read({ 'error.type': 'ValueError: no such order' })
    expect(span).toMatchObject({ failed: true, details: ['error_type', 'ValueError'] })
  })

  test('agent totals', () => {
    const span = read({ ...CHAT, 'agent.cycle_count': 3, 'agent.tools_available': 'a, b', 'agent.tools_called': ['a'] })
    expect(span).toMatchObject({ repeats: 3, details: ['tools_available', 'a,b', 'tools_called', 'a'] })
  })

  test('the spans of a resource share its pairs', () => {
    const resource = attributesOf({ 'service.name': 'desk' })
    expect(read({}, { resource }).resource).toBe(read({}, { resource }).resource)
  })
})
