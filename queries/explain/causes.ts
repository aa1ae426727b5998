import { abs } from '../../pricing/money.ts'
import { STANDARD_TIER } from '../../pricing/tiers.ts'
import { displayCount, displayPercent } from '../../text/words.ts'
import type { Bridge } from './bridge.ts'
import type { Volume } from './daily-costs.ts'
import { fine, largest, ONE, scaled, whole } from './exact.ts'
import { type Line, only, type Pair, pairBy, promptOf, totals } from './lines.ts'
import { DRIVERS, type Driver } from './types.ts'

/** One business path, and what changed its cost. */
export interface PathChange {
  lines: Pair<Line[]>
  runs: Pair<number>
  bridge: Bridge
}

type Phrase = (path: PathChange, rose: boolean, volume: Pair<Volume>) => string

/**
 * Its main driver in words, and a second one that is at least half as large. Sizes are those `around` the start of
 * the move where that is known, since a period's average understates a move that began within it.
 */
export function causeOf(path: PathChange, around: Pair<Partial<Volume>[]> | undefined): string {
  const { bridge } = path
  const change = DRIVERS.reduce((sum, driver) => sum + bridge[driver], 0n)
  const [main, second] = DRIVERS.filter((driver) => bridge[driver] * change > 0n).sort((a, b) =>
    Number(abs(bridge[b]) - abs(bridge[a])),
  )
  if (main === undefined) return ''
  const named = second && 2n * abs(bridge[second]) >= abs(bridge[main]) ? [main, second] : [main]
  const [before, after] = (['before', 'after'] as const).map((side) =>
    summed(
      around?.before.length && around.after.length
        ? around[side]
        : path.lines[side].filter(({ calls }) => calls > 0n).map(volumeOf),
    ),
  ) as [Volume, Volume]
  return named.map((driver) => PHRASES[driver](path, bridge[driver] > 0n, { before, after })).join(' and ')
}

function volumeOf(line: Line): Volume {
  const { calls, tokens } = line
  const count = (amount: bigint): number => Number(whole(amount))
  return {
    calls: count(calls),
    prompt: count(promptOf(line)),
    cached: count(tokens.cache_read),
    output: count(tokens.output),
  }
}

function summed(volumes: Partial<Volume>[]): Volume {
  const sum = (name: keyof Volume): number => volumes.reduce((soFar, volume) => soFar + (volume[name] ?? 0), 0)
  return { calls: sum('calls'), prompt: sum('prompt'), cached: sum('cached'), output: sum('output') }
}

function per({ before, after }: Pair<Volume>, part: keyof Volume, all: keyof Volume): Pair<number> {
  return { before: before[part] / before[all] || 0, after: after[part] / after[all] || 0 }
}

const PHRASES: Record<Driver, Phrase> = {
  runs: ({ runs }) =>
    `runs ${moved(runs.after / runs.before)} (${displayCount(runs.before)} to ${displayCount(runs.after)})`,
  calls_per_run({ lines, runs }, rose) {
    const calls = totals(lines, (line) => line.calls + line.unpricedCalls)
    const perRun = ratios(calls, { before: fine(runs.before), after: fine(runs.after) })
    const [before, after] = [perRun.before.toFixed(1), perRun.after.toFixed(1)]
    if (before === after || perRun.after > perRun.before !== rose)
      return `runs made ${rose ? 'more' : 'fewer'} of the dearer calls`
    return `calls per run ${rose ? 'rose' : 'fell'} (${before} to ${after})`
  },
  tokens_per_call({ lines }, rose, volume) {
    const priced = only(lines, (line) => line.calls > 0n)
    const calls = totals(priced, (line) => line.calls)
    const parts = [
      { name: 'prompts', tokens: 'prompt' as const, cost: (line: Line) => line.cost - line.fees - line.costs.output },
      { name: 'output', tokens: 'output' as const, cost: (line: Line) => line.costs.output },
    ].map(({ name, tokens, cost }) => {
      const perCall = per(volume, tokens, 'calls')
      const growth = perCall.after / perCall.before
      return { name, growth, effect: (rose ? 1 : -1) * Number(totals(priced, cost).before) * (growth - 1) }
    })
    const [main] = parts.filter(({ effect }) => effect > 0).sort((a, b) => b.effect - a.effect)
    const long = ratios(
      totals(priced, (line) => (line.card?.contextAbove ? line.calls : 0n)),
      calls,
    )
    const rates = rose && long.after > long.before + 0.05 ? ', into long-context rates' : ''
    if (main === undefined) return `the dearer calls used ${rose ? 'more' : 'fewer'} tokens${rates}`
    return `${main.name} ${moved(main.growth, 'shrank')}${rates}`
  },
  model_mix({ lines }, rose) {
    const priced = only(lines, (line) => line.calls > 0n)
    const calls = totals(priced, (line) => line.calls)
    const shifts = [...pairBy(priced, (line) => line.variant).values()].map((variant) => {
      const own = totals(variant, (line) => line.calls)
      const gain = scaled(ONE, own.after, calls.after) - scaled(ONE, own.before, calls.before)
      return { line: (variant.after[0] ?? variant.before[0]) as Line, gain }
    })
    const [from, to] = [largest(shifts, ({ gain }) => -gain)?.line, largest(shifts, ({ gain }) => gain)?.line]
    if (!from || !to || from === to) return `work moved to ${rose ? 'dearer' : 'cheaper'} models`
    return `calls moved from ${variantName(from, to)} to ${variantName(to, from)}`
  },
  cache(_, rose, volume) {
    const hits = per(volume, 'cached', 'prompt')
    const [before, after] = [displayPercent(hits.before), displayPercent(hits.after)]
    if (before === after || hits.after < hits.before !== rose) return `cache writes cost ${rose ? 'more' : 'less'}`
    return `the cache hit rate ${rose ? 'fell' : 'rose'} (${before} to ${after})`
  },
  price({ lines }, rose) {
    const items = pairBy(lines, (line) => (line.card ?? line.toolCard)?.model)
    const repriced = [...items].filter(
      ([, { before, after }]) =>
        before.length > 0 && new Set([...before, ...after].map((line) => (line.card ?? line.toolCard)?.id)).size > 1,
    )
    const [name] = largest(repriced, ([, own]) => totals(own, (line) => line.cost).after) ?? []
    return `${name ? `the price of ${name}` : 'prices'} ${rose ? 'rose' : 'fell'}`
  },
  new: () => 'it is new',
  ended: () => 'it ended',
  other({ lines }, rose) {
    const unpriced = totals(lines, (line) => line.unpricedCalls)
    const fees = totals(lines, (line) => line.fees)
    if (fees.before !== fees.after && fees.after > fees.before === rose)
      return `fees and paid tools cost ${rose ? 'more' : 'less'}`
    if (unpriced.after > unpriced.before && !rose) return 'more of its calls are unpriced, so this is no saving'
    if (unpriced.after < unpriced.before && rose) return 'calls that were unpriced now have a cost'
    return `the same tokens cost ${rose ? 'more' : 'less'} (audio, images or self-reported costs)`
  },
}

function ratios(parts: Pair<bigint>, wholes: Pair<bigint>): Pair<number> {
  return {
    before: Number(parts.before) / Number(wholes.before) || 0,
    after: Number(parts.after) / Number(wholes.after) || 0,
  }
}

/** "grew 2.4x", "grew 31%" or "fell 12%". */
function moved(ratio: number, down = 'fell'): string {
  if (ratio < 1) return `${down} ${displayPercent(1 - ratio)}`
  if (!Number.isFinite(ratio)) return 'grew from nothing'
  return `grew ${ratio < 1.95 ? displayPercent(ratio - 1) : `${Number(ratio.toFixed(1))}x`}`
}

/** With only what tells it from the other. */
function variantName(line: Line, other: Line): string {
  if (line.model !== other.model) return line.model || 'an unnamed model'
  if (line.provider !== other.provider) return `${line.model} at ${line.provider || 'an unnamed provider'}`
  return `the ${line.card?.tier ?? STANDARD_TIER} tier`
}
