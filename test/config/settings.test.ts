import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { UserError } from '../../config/errors.ts'
import { parseSettings } from '../../config/parse.ts'
import { settingsJsonSchema } from '../../config/settings.ts'
import { DEFAULT_SETTINGS } from '../support/settings.ts'

const parse = (text) => parseSettings(text, 'a.yaml')
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')

test.each(['', '# nothing yet\n', '---\n', 'prices:\n  # - model: a\nlabels:\n'])('%j gives the defaults', (text) => {
  expect(parse(text)).toEqual(DEFAULT_SETTINGS)
})

test('a label takes one attribute or several, in a file saved on Windows too', () => {
  const { labels } = parse('\uFEFFlabels:\r\n  tenant: org.id\r\n  run: [job, task]\r\n')
  expect(labels).toMatchObject({ tenant: ['org.id'], run: ['job', 'task'], user: [] })
})

test.each([
  ['0.12345678901234567891', '0.12345678901234567891'],
  ['1e-7', '0.0000001'],
  ['"2.50"', '2.5'],
  ['$3', '3'],
  ['.5', '0.5'],
])('the rate %s is exactly %s', (typed, rate) => {
  expect(parse(`tools: [{ name: a, per_call: ${typed} }]`).tools[0].per_call).toBe(rate)
})

test.each(['2026-09-01', '"2026-09-01"', '2026/9/1', '2026.09.01'])('%s is a date', (typed) => {
  expect(parse(`prices: [{ discount: 5%, from: ${typed} }]`).prices).toEqual([{ discount: '5', from: '2026-09-01' }])
})

test.each([
  ['europe/berlin', 'Europe/Berlin'],
  ['utc', 'UTC'],
  ['Asia/Kolkata', 'Asia/Kolkata'],
])('the zone %s is %s', (typed, zone) => expect(parse(`timezone: ${typed}`).timezone).toBe(zone))

test.each([
  ['previews: true\nlables: {}', 'a.yaml:2: lables: unknown key. Did you mean "labels"?'],
  [
    'prices:\n  - model: a\n    rates:\n      inptu: 1',
    'a.yaml:4: prices[0].rates.inptu: unknown key. Did you mean "input"?',
  ],
  [
    'aliases:\n  a:\n    model: b\n    provder: c',
    'a.yaml:4: aliases.a.provder: unknown key. Did you mean "provider"?',
  ],
  ['agents:\n  a:\n    department: b', 'The keys here are owner, team.'],
  ['timezone: Europe/Berln', 'Did you mean "Europe/Berlin"?'],
  ['timezone: "+02:00"', 'expected an IANA time zone'],
  ['prices:\n  - model: a', 'a.yaml:2: prices[0]: give either rates or a discount'],
  ['prices:\n  - rates: { input: 1 }', 'name the model or the provider'],
  ['prices:\n  - discount: 120', 'at most 100%'],
  ['prices:\n  - discount: 1,5', 'a.yaml:2: prices[0].discount: expected a percentage'],
  ['prices:\n  - discount: 5\n    from: 01/09/2026', 'a.yaml:3: prices[0].from: expected a date with the year first'],
  ['prices:\n  - discount: 5\n    from: 2026-02-30', 'expected a date'],
  ['prices:\n  - discount: 5\n    model: *-mini', 'a.yaml:3: put quotes around *-mini'],
  ['prices:\n  model: a', 'a.yaml:1: prices: expected a list'],
  ['tools:\n  - name: a', 'a.yaml:2: tools[0].per_call: missing'],
  ['tools:\n  - { name: a, per_call: -1 }', 'zero or more'],
  ['tools:\n  - { name: a, per_call: .inf }', 'zero or more'],
  ['labels:\n  tenant: [a, 5]', 'a.yaml:2: labels.tenant[1]: expected text'],
  ['previews: true\npreviews: false', 'a.yaml:2: previews is given twice'],
  ['labels:\n\ttenant: a', 'a.yaml:2: not valid YAML'],
  ['just words', 'a.yaml:1: the file: expected "key: value" pairs'],
])('%j is refused', (text, message) => {
  expect(() => parse(text)).toThrow(UserError)
  expect(() => parse(text)).toThrow(message)
})

test('lone CRs, pasted no-break spaces and anchors are read', () => {
  const { timezone, labels } = parse('# a comment\rtimezone:\u00a0Asia/Tokyo\rlabels: { tenant: &id org, user: *id }\r')
  expect([timezone, labels.user]).toEqual(['Asia/Tokyo', ['org']])
})

test('a huge or bottomless file is refused', () => {
  expect(() => parse('#'.repeat(1_000_001))).toThrow('over 1 MB')
  expect(() => parse(`labels: ${'['.repeat(20_000)}`)).toThrow(UserError)
})

test('the editor schema is current (npx tsx scripts/settings-schema.ts writes it)', () => {
  expect(JSON.parse(read('config/settings.schema.json'))).toEqual(settingsJsonSchema())
})

test('the examples in the manual are valid', () => {
  const examples = [...read('docs/settings.md').matchAll(/```yaml\n(.*?)```/gs)]
  expect(examples.length).toBeGreaterThan(4)
  for (const [, example] of examples) expect(parse(example)).not.toEqual(DEFAULT_SETTINGS)
})
