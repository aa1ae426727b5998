import type { Settings } from '../../config/settings.ts'
import { DAY_MS, type Range, rangeOfDay } from '../../schema/calendar.ts'
import type { QueryContext } from '../context.ts'
import { readDays } from '../days.ts'
import { findId } from '../runs/find.ts'
import { isRolled, type Sample, type Samples, sampleDays, sampleSteps } from './samples.ts'

export interface Member {
  business_path: string | null
  agent: string | null
}

export type BaselineSource = 'history' | 'period' | 'pinned'

export interface Baseline {
  source: BaselineSource
  /** Empty when there are too few to judge by. */
  runs: Sample[]
  spread: Sample[]
  habit: number
  /** How many runs there were to learn from. */
  available: number
}

export interface Baselines {
  of(member: Member): Baseline
  /** Pins that name nothing, in sentences. */
  notes: string[]
}

type Pin = Settings['waste']['baselines'][number]

const HISTORY_MS = 28 * DAY_MS
const GAP_MS = 7 * DAY_MS

/**
 * Each tier adds later runs to those before it, and the first with enough runs is used. So an incident has to be
 * weeks old, or as old as the agent, before it can become its own baseline. The period's own runs include the very
 * waste that is being looked for, so it takes more of them to make a habit.
 */
const TIERS = [
  { source: 'history', runs: 30, habit: 0.15 },
  { source: 'history', runs: 0, habit: 0.15 },
  { source: 'period', runs: 50, habit: 0.3 },
  { source: 'period', runs: 0, habit: 0.3 },
] as const

export function memberOf(text: string): Member {
  const [business_path, agent] = JSON.parse(text) as [string, string]
  return { business_path: business_path || null, agent: agent || null }
}

/** The baselines for a period. `members` gives the agents that they are wanted for. */
export async function learnBaselines(
  context: QueryContext,
  period: Range,
  members: () => Promise<Member[]>,
): Promise<Baselines> {
  const { min_runs, baselines: pins } = context.settings.waste
  const days = await readDays(context.db, { from: period.from - HISTORY_MS, to: period.to })
  const own = days.filter((day) => day.to > period.from)
  const half = Math.min(own[Math.ceil(own.length / 2)]?.from ?? period.to, period.to)
  const edges = [period.from - HISTORY_MS, period.from - GAP_MS, period.from, half, period.to]
  const tiers = TIERS.map((_, index) => ({ from: edges[index] as number, to: edges[index + 1] as number }))

  // The live days of the period are costly to read, and matter only to an agent without history.
  const cheap = days.filter((day) => day.from < period.from || isRolled(context, day))
  const [first, pinned] = await Promise.all([
    sampleDays(context, cheap, tiers).then(byMember),
    Promise.all(pins.map((pin) => samplePin(context, pin))),
  ])
  const isNew = (member: Member): boolean => learn(first(member), min_runs).source !== 'history'
  const recent =
    cheap.length < days.length && (await members()).some(isNew)
      ? byMember(await sampleDays(context, days, tiers))
      : first
  const pinnedOf = pinned.map(byMember)

  return {
    of(member) {
      const learnt = learn(recent(member), min_runs)
      const runs = pins
        .map((pin, index) => (fits(pin, member) && pinnedOf[index]?.(member)) || [])
        .find((found) => found.length > 0)
      if (runs === undefined) return learnt
      const spread = runs.length >= min_runs || learnt.runs.length === 0 ? runs : learnt.runs
      return {
        source: 'pinned',
        runs,
        spread,
        habit: spread === runs ? TIERS[0].habit : learnt.habit,
        available: runs.length,
      }
    },
    notes: pins.flatMap((pin, index) => {
      if ([...(pinned[index]?.keys() ?? [])].some((member) => fits(pin, memberOf(member)))) return []
      const what = pin.run === undefined ? `from ${pin.from} to ${pin.to}` : `in "${pin.run}"`
      return `Entry ${index + 1} of waste.baselines is not used: no agent that fits it called a model ${what}.`
    }),
  }
}

function byMember(samples: Samples): (member: Member) => Sample[] {
  const keyOf = ({ business_path, agent }: Member): string => JSON.stringify([business_path, agent])
  const known = new Map([...samples].map(([member, runs]) => [keyOf(memberOf(member)), runs]))
  return (member) => known.get(keyOf(member)) ?? []
}

function learn(samples: readonly Sample[], minRuns: number): Baseline {
  for (const [index, { source, runs: enough, habit }] of TIERS.entries()) {
    const runs = samples.filter(({ tier }) => tier <= index)
    if (runs.length >= Math.max(enough, minRuns)) return { source, runs, spread: runs, habit, available: runs.length }
  }
  return { source: 'period', runs: [], spread: [], habit: 1, available: samples.length }
}

function fits(pin: Pin, { business_path, agent }: Member): boolean {
  return (pin.business_path ?? business_path) === business_path && (pin.agent ?? agent) === agent
}

async function samplePin(context: QueryContext, { run, from = '', to = '' }: Pin): Promise<Samples> {
  if (run !== undefined) {
    const found = await findId(context.db, run)
    return found === null ? new Map() : sampleSteps(context, found.steps)
  }
  const { timezone } = context.settings
  const range = { from: rangeOfDay(from, timezone).from, to: rangeOfDay(to, timezone).from }
  return sampleDays(context, await readDays(context.db, range), [range])
}
