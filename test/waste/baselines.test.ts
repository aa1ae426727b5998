import fc from 'fast-check'
import { expect, test } from 'vitest'
import { makeTrial, score, TRIAL_WEEK } from '../../bench/waste/trial.ts'
import { parseUsd } from '../../pricing/money.ts'
import { WASTE_KINDS } from '../../queries/waste/detectors/index.ts'
import { agentRun, call, DAY, MONDAY, PRICES, tool, WEEK } from '../runs/agent.ts'
import { testLedger } from '../support/ledger.ts'

const runs = (type: string, day: number, count: number, prompt: number) =>
  Array.from({ length: count }, (_, index) =>
    agentRun(`${type} ${day} ${index}`, MONDAY + day * DAY + index * 60_000, [call(prompt + index)], {
      business_type: type,
    }),
  ).flat()

const causes = (report) => Object.fromEntries(report.causes.map((cause) => [cause.business_path, cause.findings]))

test('baselines come from before an incident, from the period itself, or from a pin', async () => {
  const ledger = await testLedger(PRICES)
  await ledger.send([
    // The incident began in the week before, and has had more runs than all the time before it.
    ...[...runs('incident', -20, 30, 1000), ...runs('incident', -5, 60, 2000), ...runs('incident', 1, 10, 2000)],
    ...[...runs('one file', 1, 30, 1000), ...runs('one file', 2, 3, 2000)],
    ...[...runs('new', 1, 5, 1000), ...runs('new', 2, 2, 5000)],
    ...[...runs('always', -60, 20, 1000), ...runs('always', -10, 30, 2000), ...runs('always', 1, 4, 2000)],
  ])
  const learnt = await ledger.get('/waste', WEEK)
  expect(causes(learnt)).toEqual({ 'incident > clerk': 10, 'one file > clerk': 3 })
  expect(learnt.unjudged).toMatchObject([{ business_path: 'new > clerk', runs: 7 }])
  expect(learnt.notes).toEqual([expect.stringContaining('Too little history to judge 1 of 4 agents')])

  await ledger.configure(`${PRICES}
waste:
  baselines:
    - { run: new 1 0 }
    - { business_path: always > clerk, from: 2026-07-01, to: 2026-08-01 }
    - { run: gone }
`)
  const pinned = await ledger.get('/waste', WEEK)
  expect(causes(pinned)).toEqual({ ...causes(learnt), 'new > clerk': 2, 'always > clerk': 4 })
  expect(pinned.notes).toEqual([expect.stringContaining('Entry 3 of waste.baselines is not used')])
  await expect(ledger.configure('waste: { baselines: [{ agent: a }] }')).rejects.toThrow(
    'either a run, or both from and to',
  )
  await ledger.close()
})

test('planted waste is found among runs with natural variance', async () => {
  const ledger = await testLedger()
  const trial = makeTrial({ family: 'desk', seed: 77, teams: 3, history: 0, clean: 100, planted: 3, bloat: [1.8, 2.6] })
  for (const file of trial.files) await ledger.load(file)
  const scores = score(trial, (await ledger.get('/waste', TRIAL_WEEK)).findings)
  expect(scores.get('clean')?.flagged).toBeLessThanOrEqual(3)
  for (const kind of WASTE_KINDS) expect(scores.get(kind)?.flagged, kind).toBe(scores.get(kind)?.runs)
  await ledger.close()
})

test('whatever a run does, its waste is within its cost and the causes add up', async () => {
  const move = fc.oneof(
    fc
      .record({
        prompt: fc.nat(50_000),
        read: fc.constantFrom(0, 4000),
        write: fc.constantFrom(0, 9000),
        hash: fc.nat(3),
        cycles: fc.constantFrom(1, 1, 1, 5),
        failed: fc.boolean(),
      })
      .map(({ prompt, read, write, hash, cycles, failed }) =>
        call(prompt, {
          'llm.cache_read_tokens': read,
          'llm.cache_creation_tokens': write,
          'llm.prompt_hash': `${hash}`,
          'agent.cycle_count': cycles,
          failed,
        }),
      ),
    fc
      .tuple(fc.nat(1), fc.nat(900_000), fc.constantFrom(1, 1, 40))
      .map(([name, bytes, times]) => tool(`t${name}`, 'a', bytes, { 'tool.call_count': times })),
  )
  const plain = [
    call(500, { 'llm.cache_read_tokens': 4000 }),
    tool('t0', 'a'),
    call(900, { 'llm.cache_read_tokens': 4000 }),
  ]
  const wild = fc.sample(fc.array(move, { minLength: 1, maxLength: 12 }), { seed: 3, numRuns: 150 })
  const crew = (id: string, at: number, lead, expert) => [
    ...agentRun(id, at, lead),
    ...agentRun(id, at + 1, expert, { 'agent.id': 'expert' }, { parentId: 'clerk' }),
  ]
  const ledger = await testLedger(PRICES)
  await ledger.send([
    ...Array.from({ length: 30 }, (_, index) => crew(`old ${index}`, MONDAY - 10 * DAY, plain, plain)).flat(),
    ...wild.flatMap((moves, index) => crew(`wild ${index}`, MONDAY, moves, wild.at(index - 1))),
  ])
  const { findings, causes, total } = await ledger.get('/waste', { ...WEEK, limit: 10_000 })
  const sum = (rows) => rows.reduce((all, row) => all + parseUsd(row.wasted_usd), 0n)
  expect(findings.length).toBeGreaterThan(total.runs)
  expect([sum(findings), sum(causes)]).toEqual([parseUsd(total.wasted_usd), parseUsd(total.wasted_usd)])
  for (const { run, run_cost_usd, wasted_usd, evidence } of findings) {
    expect(sum(findings.filter((finding) => finding.run === run))).toBeLessThanOrEqual(parseUsd(run_cost_usd))
    expect(wasted_usd + evidence).not.toMatch(/^-|NaN|Infinity|undefined/)
  }
  await ledger.close()
})
