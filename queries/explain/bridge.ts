import { abs, parseUsd, sumBy } from '../../pricing/money.ts'
import type { Price } from '../../pricing/types.ts'
import { cancelled, fine, largest, ONE, scaled, whole } from './exact.ts'
import { type Line, only, type Pair, pairBy, totals } from './lines.ts'
import { bridgeTokens } from './token-bridge.ts'
import { DRIVERS, type Driver } from './types.ts'

export type Bridge = Record<Driver, bigint>

function emptyBridge(): Bridge {
  return Object.fromEntries(DRIVERS.map((driver) => [driver, 0n])) as Bridge
}

/**
 * Splits the change in one path's cost into picodollars by driver. One factor changes at a time, and each driver is
 * the difference that its factor makes, so together they are the whole change.
 */
export function bridgePath(lines: Pair<Line[]>, runs: Pair<number>): Bridge {
  const bridge = emptyBridge()
  const cost = totals(lines, (line) => line.cost)
  if (lines.before.length === 0) return { ...bridge, new: whole(cost.after) }
  if (lines.after.length === 0) return { ...bridge, ended: -whole(cost.before) }

  // Runs are counted by another query, which spans that are still arriving can leave behind.
  const growth = runs.before === 0 ? ONE : scaled(ONE, fine(runs.after), fine(runs.before))
  const calls = only(lines, (line) => !isTool(line))
  for (const step of stepsOf(calls)) bridgeStep(step, growth, bridge)
  for (const tool of pairBy(only(lines, isTool), (line) => line.toolCard?.model).values()) {
    const { before, after } = totals(tool, (line) => line.cost)
    const expected = scaled(before, growth, ONE)
    bridge.runs += expected - before
    bridgeFees(tool, expected, after, bridge)
  }
  return rounded(bridge, whole(cost.after - cost.before))
}

function isTool(line: Line): boolean {
  return line.calls + line.unpricedCalls === 0n
}

/** The steps that only one period has are taken as one, so that a step with a new name is still compared. */
function stepsOf(lines: Pair<Line[]>): Iterable<Pair<Line[]>> {
  const named = pairBy(lines, (line) => line.step)
  return pairBy(lines, ({ step }) =>
    named.get(step)?.before.length && named.get(step)?.after.length ? step : null,
  ).values()
}

function bridgeStep(step: Pair<Line[]>, growth: bigint, bridge: Bridge): void {
  const priced = only(step, (line) => line.calls > 0n)
  const calls = totals(priced, (line) => line.calls)
  const cost = totals(priced, (line) => line.cost)
  const unpriced = totals(step, (line) => line.unpricedCalls)

  const ofRuns = scaled(calls.before, growth, ONE) - calls.before
  const perRun = calls.after - calls.before - ofRuns
  // Calls that only lost or gained their price are neither fewer nor more, and unpriced runs add no known cost.
  const repriced = cancelled(perRun, unpriced.after - scaled(unpriced.before, growth, ONE))
  const ofUnpricedRuns = cancelled(ofRuns, repriced)
  const usual = calls.before > 0n ? 'before' : 'after'
  const worth = (count: bigint): bigint => scaled(cost[usual], count, calls[usual])
  bridge.runs += worth(ofRuns - ofUnpricedRuns)
  bridge.calls_per_run += worth(perRun - repriced)
  // A call without a price can still have run a paid tool.
  const toolFees = totals(step, (line) => (line.calls > 0n ? 0n : line.cost))
  bridge.other += worth(repriced + ofUnpricedRuns) + toolFees.after - toolFees.before
  if (calls.before === 0n || calls.after === 0n) return

  bridgeTokens(priced, bridge)
  const fees = totals(priced, (line) => line.fees)
  bridgeFees(priced, scaled(fees.before, calls.after, calls.before), fees.after, bridge)
}

/** What a change of rates explains is price, and the rest is more or less use. */
function bridgeFees(lines: Pair<Line[]>, expected: bigint, actual: bigint, bridge: Bridge): void {
  let atOldRates = 0n
  for (const { before, after } of pairBy(
    only(lines, ({ fees }) => fees > 0n),
    (line) => line.variant,
  ).values()) {
    const fees = sumBy(after, (line) => line.fees)
    const unit = FEES.find((fee) => new Set([...before, ...after].map((line) => rateOf(line, fee))).size > 1)
    const rateFor = (line: Line): bigint => (unit ? rateOf(line, unit) : 0n)
    const uses = (some: Line[]): bigint => sumBy(some, (line) => scaled(line.fees, ONE, rateFor(line)))
    const paid = sumBy(before, (line) => line.fees)
    atOldRates += uses(before) === 0n ? fees : scaled(paid, uses(after), uses(before))
  }
  bridge.other += atOldRates - expected
  bridge.price += actual - atOldRates
}

const FEES = ['tool_call', 'web_search', 'file_search', 'request'] as const

function rateOf({ card, toolCard }: Line, fee: keyof Price['rates']): bigint {
  return parseUsd((fee === 'tool_call' ? toolCard : card)?.rates[fee] ?? 0)
}

/** To whole picodollars. The largest driver takes the few that rounding leaves over. */
function rounded(bridge: Bridge, change: bigint): Bridge {
  for (const driver of DRIVERS) bridge[driver] = whole(bridge[driver])
  const main = largest(DRIVERS, (driver) => abs(bridge[driver])) as Driver
  const left = change - sumBy(DRIVERS, (driver) => bridge[driver])
  if (abs(left) > DRIVERS.length) throw new Error(`The drivers miss the change by ${left} picodollars`)
  bridge[main] += left
  return bridge
}
