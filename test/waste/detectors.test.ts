import { beforeAll, describe, expect, test } from 'vitest'
import { Random } from '../../demo/random.ts'
import type { WasteReport } from '../../queries/waste/report.ts'
import { agentRun, call, DAY, MONDAY, type Move, PRICES, tool, WEEK } from '../runs/agent.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

const usual = (scale = 1): Move[] => [
  call(1000 * scale),
  tool('get', 'a'),
  call(2000 * scale),
  tool('find', 'b'),
  call(3000 * scale),
]
const cached = (read: number, write = 0): Move =>
  call(1000, { 'llm.cache_read_tokens': read, 'llm.cache_creation_tokens': write })
const polling = (polls: number): Move[] => [
  ...Array.from({ length: polls }, () => [call(1000), tool('status', 'a', 40)]).flat(),
  call(1000),
  tool('get', 'a'),
  call(1000),
]
const summed = (cycles: number, prompt: number, reads: number): Move[] => [
  call(prompt, { 'agent.cycle_count': cycles }),
  { 'step.type': 'tool_call', 'tool.name': 'cpu', 'tool.call_count': reads },
]
const both = (prompt: number, input: string, hash: string): Move => ({
  ...call(prompt, { 'llm.prompt_hash': hash }),
  'step.type': 'tool_call',
  'tool.name': 'query',
  'tool.input_summary': input,
})

const random = new Random(5)

/** Each business type has its usual run, and the week's runs by name. */
const CASES: Record<string, { usual(index: number): Move[]; week: Record<string, Move[]> }> = {
  spans: {
    usual: () => usual(),
    week: {
      loop: [call(1000), tool('get', 'a'), call(1500), tool('get', 'a'), call(2100), tool('find', 'b'), call(3100)],
      'same prompt': [
        ...usual().slice(0, 4),
        call(3000, { 'llm.prompt_hash': 'x' }),
        call(3000, { 'llm.prompt_hash': 'x' }),
      ],
      redundant: [
        call(1000),
        tool('get', 'a'),
        tool('get', 'a'),
        tool('get', 'a'),
        call(2200),
        tool('find', 'b'),
        call(3200),
      ],
      bloat: usual(1.4),
      replay: [call(1000), tool('get', 'a', 40_400), call(12_000), tool('find', 'b'), call(13_000)],
      retry: [call(1000, { failed: true }), call(1000, { finish_reason: 'length' }), ...usual()],
      'retry and bloat': [call(2000, { finish_reason: 'length' }), ...usual(2)],
      'a little larger': usual(1.2),
      'another input': [
        call(1000),
        tool('get', 'a'),
        call(2000),
        tool('get', 'c'),
        call(3000),
        tool('find', 'b'),
        call(4000),
      ],
      'tool retried': [
        call(1000),
        tool('get', 'a', 40, { failed: true }),
        call(1100),
        tool('get', 'a'),
        call(2100),
        tool('find', 'b'),
        call(3100),
      ],
      'large result, trimmed': [call(1000), tool('get', 'a', 40_400), call(2100), tool('find', 'b'), call(3100)],
      continued: [...usual().slice(0, 4), call(3000, { finish_reason: 'length' }), call(3100)],
      refused: [call(0, { 'llm.output_tokens': 0, failed: true }), ...usual()],
    },
  },
  wide: {
    usual: () => usual(random.around(100, 0.3) / 100).map(rounded),
    week: { 'within the spread': usual(1.5), 'beyond the spread': usual(4) },
  },
  polls: {
    usual: (index) => polling(2 + (index % 3)),
    week: {
      polling: polling(5),
      'endless polling': polling(30),
      'polling, and redundant': [...polling(3).slice(0, -1), tool('get', 'a'), call(1100)],
    },
  },
  cache: {
    usual: () => [cached(8000), cached(8000), cached(8000)],
    week: {
      'cold start': [cached(0, 8000), cached(8000), cached(8000)],
      broken: [cached(0, 8000), cached(0, 8000), cached(0, 8000)],
    },
  },
  uncached: {
    usual: () => [cached(0), cached(0)],
    week: { unread: [call(200, { 'llm.cache_creation_tokens': 800 }), cached(0)] },
  },
  summed: {
    usual: () => summed(3, 6000, 1),
    week: {
      'summed loop': summed(4, 7400, 2),
      'summed redundant': summed(3, 6200, 3),
      'summed bloat': summed(3, 9000, 1),
      'summed extra cycle': summed(4, 9000, 1),
    },
  },
  log: {
    usual: () => [both(1000, 'a', '1'), both(2000, 'b', '2'), call(3000)],
    week: { 'logged loop': [both(1000, 'a', '1'), both(2000, 'b', '2'), both(2500, 'b', '3'), call(3000)] },
  },
  unpriced: {
    usual: () => [call(1000, { 'llm.model': 'own' })],
    week: { 'unpriced bloat': [call(3000, { 'llm.model': 'own' })] },
  },
}

function rounded(move: Move): Move {
  return move['llm.model'] ? { ...move, 'llm.input_tokens': Math.round(Number(move['llm.input_tokens'])) } : move
}

const crew = (id: string, at: number, lead: number, expert: number) => [
  ...agentRun(id, at, [call(1000), tool('ask', 'a'), tool('note', 'a'), call(lead)], { business_type: 'crew' }),
  ...agentRun(id, at + 1000, [call(expert)], { 'agent.id': 'expert' }, { parentId: 'clerk 1' }),
]

/** Each agent is a run of its own, and only the session joins them. */
const looseCrew = (id: string, at: number, lead: number, expert: number) => [
  ...agentRun(`${id} lead`, at, [call(lead, { 'agent.cycle_count': 2, 'agent.delegated_to': 'expert' })], {
    business_type: 'loose',
    'session.id': id,
  }),
  ...agentRun(`${id} expert`, at, [call(expert, { 'agent.cycle_count': 2 })], {
    business_type: 'loose',
    'session.id': id,
    'agent.id': 'expert',
  }),
]

describe('detectors', () => {
  let ledger: TestLedger
  let report: WasteReport
  const found = (run: string) =>
    report.findings.filter((finding) => finding.run === run).map((finding) => [finding.kind, finding.wasted_usd])

  beforeAll(async () => {
    ledger = await testLedger(PRICES)
    const history = Array.from({ length: 40 }, (_, index) => ({ index, at: MONDAY - 10 * DAY + index * 3_600_000 }))
    await ledger.send([
      ...Object.entries(CASES).flatMap(([business_type, { usual, week }]) => [
        ...history.flatMap(({ index, at }) =>
          agentRun(`${business_type} ${index}`, at, usual(index), { business_type }),
        ),
        ...Object.entries(week).flatMap(([id, moves]) => agentRun(id, MONDAY + DAY - 2500, moves, { business_type })),
      ]),
      ...history.flatMap(({ index, at }) => [
        ...crew(`crew ${index}`, at, 2000, 5000),
        ...looseCrew(`loose ${index}`, at, 3000, 5000),
      ]),
      ...crew('knock-on', MONDAY, 3000, 8000),
      ...crew('lead alone', MONDAY, 4000, 5000),
      ...looseCrew('joined', MONDAY, 3300, 8000),
    ])
    report = await ledger.get('/waste', WEEK)
  })

  test.each([
    ['loop', [['runaway_loop', '0.0017']]],
    ['same prompt', [['runaway_loop', '0.003']]],
    ['redundant', [['redundant_tool_calls', '0.0004']]],
    ['bloat', [['context_bloat', '0.0024']]],
    ['replay', [['tool_result_replay', '0.02']]],
    ['retry', [['retries', '0.002']]],
    [
      'retry and bloat',
      [
        ['context_bloat', '0.006'],
        ['retries', '0.002'],
      ],
    ],
    ['broken', [['cache_waste', '0.0276']]],
    ['unread', [['cache_waste', '0.0002']]],
    ['summed loop', [['runaway_loop', '0.0014']]],
    ['summed redundant', [['redundant_tool_calls', '0.0002']]],
    ['summed bloat', [['context_bloat', '0.003']]],
    ['logged loop', [['runaway_loop', '0.0025']]],
    ['polling, and redundant', [['redundant_tool_calls', '0.0001']]],
    ['endless polling', [['runaway_loop', expect.stringMatching(/^0\.027/)]]],
    ['beyond the spread', [['context_bloat', expect.any(String)]]],
    ['unpriced bloat', [['context_bloat', '0']]],
  ])('%s is found, at what it cost', (run, expected) => {
    expect(found(run)).toEqual(expected)
  })

  test.each([
    'a little larger',
    'another input',
    'tool retried',
    'large result, trimmed',
    'continued',
    'refused',
    'within the spread',
    'polling',
    'cold start',
    'summed extra cycle',
  ])('%s is not waste', (run) => {
    expect(found(run)).toEqual([])
  })

  test("a supervisor's extra cost goes to the agent that caused it, once", () => {
    const of = (run: string) => report.findings.filter((finding) => finding.run.startsWith(run))
    expect(of('knock-on')).toMatchObject([{ agent: 'expert', wasted_usd: '0.004', knock_on_usd: '0.001' }])
    expect(of('joined')).toMatchObject([{ agent: 'expert', wasted_usd: '0.0033', knock_on_usd: '0.0003' }])
    expect(of('lead alone')).toMatchObject([{ agent: 'clerk', wasted_usd: '0.002', knock_on_usd: '0' }])
  })

  test('a finding has its evidence, a link and a fix', () => {
    expect(report.findings.find(({ run }) => run === 'summed loop')).toMatchObject({
      business_path: 'summed > clerk',
      evidence: 'Took 4 cycles where the baseline needs 3, and ran cpu 1 more time on the same input.',
      link: '/runs/summed%20loop',
      fix: expect.stringContaining('Cap the cycles'),
    })
    expect(report.findings.filter(({ unpriced }) => unpriced).map(({ run }) => run)).toEqual(['unpriced bloat'])
  })

  test('totals cover all findings, whatever is shown, and filters narrow both', async () => {
    const page = await ledger.get('/waste', { ...WEEK, limit: 2, offset: 1 })
    expect(page).toEqual({ ...report, findings: report.findings.slice(1, 3) })
    const retries = await ledger.get('/waste', { ...WEEK, kind: 'Retries', where: 'business_type=spans' })
    expect(retries.causes).toMatchObject([{ kind: 'retries', findings: 2, wasted_usd: '0.004', weekly_usd: '0.004' }])
    expect((await ledger.get('/waste', { ...WEEK, where: 'agent=expert' })).total).toMatchObject({
      findings: 2,
      wasted_usd: '0.0073',
    })
    expect((await ledger.get('/waste', { run: 'loop' })).findings).toEqual(
      report.findings.filter(({ run }) => run === 'loop'),
    )
    await expect(ledger.get('/waste', { kind: 'loops' })).rejects.toThrow(/400.*runaway_loop/)
  })

  test('a run compares with the typical run of its baseline', async () => {
    expect(await ledger.get('/compare', { a: 'loop' })).toMatchObject({
      a: { id: expect.stringMatching(/^spans \d+$/) },
      baseline: expect.stringContaining('40 runs from before its week'),
      change_usd: '0.0017',
      by_tool: [{ name: 'get', a: { tool_calls: 1 }, b: { tool_calls: 2 } }, { name: 'find' }],
    })
  })

  test('rollups give the same answer', async () => {
    expect(await (await ledger.reopen()).get('/waste', WEEK)).toEqual(report)
  })
})
