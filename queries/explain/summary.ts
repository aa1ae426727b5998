import dayjs from 'dayjs'
import { isTimeDimension } from '../../config/dimensions.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, displayPercent, plural, UNATTRIBUTED } from '../../text/words.ts'
import { type Change, DRIVER_TITLES, type Explanation, type Mover, type Timing } from './types.ts'

type Facts = Omit<Explanation, 'summary'>

const MAX_PATHS = 3
/** A move is told when it is this much of the total, of its own cost, and of the largest move. */
const NOTABLE = { ofTotal: 0.01, ofItself: 0.05, ofLargest: 0.1 }

/** The explanation in a few sentences. Amounts are floats here only to choose what to say. */
export function summarize(facts: Facts): string[] {
  if (facts.data_days !== undefined) return ['There are no calls in this period or in the one before.']
  const isFirst = facts.runs.before === 0
  const paths = isFirst ? [] : notable(facts, facts.rankings.business_path)
  return [
    isFirst ? `${displayUsd(facts.after_usd)}, with nothing in the period before to compare it with.` : headline(facts),
    ...paths.map((path, index) => pathSentence(facts, path, index)),
    isFirst ? '' : spreadSentence(facts, paths),
    isFirst ? '' : moverSentence(facts),
    unpricedSentence(facts),
  ].filter(Boolean)
}

function sizeOf({ change_usd }: { change_usd: string }): number {
  return Math.abs(Number(change_usd))
}

function amountOf({ change_usd }: { change_usd: string }): string {
  return displayUsd(change_usd.replace('-', ''))
}

function fell({ change_usd }: { change_usd: string }): boolean {
  return change_usd.startsWith('-')
}

function headline(facts: Facts): string {
  const { before_usd, after_usd, change_usd, unfinished } = facts
  const against = unfinished ? ' at the same point of the period before' : ''
  if (change_usd === '0') return `No change: ${displayUsd(after_usd)}, as${against || ' in the period before'}.`
  const share = before_usd === '0' ? '' : ` (${displayPercent(sizeOf(facts) / Number(before_usd))})`
  const direction = fell(facts) ? 'Down' : 'Up'
  return `${direction} ${amountOf(facts)}${share}, to ${displayUsd(after_usd)} from ${displayUsd(before_usd)}${against}.`
}

function isNotable(move: Change, total: Change): boolean {
  const all = Math.max(Number(total.before_usd), Number(total.after_usd))
  return sizeOf(move) > 0 && sizeOf(move) >= Math.max(NOTABLE.ofTotal * all, NOTABLE.ofItself * Number(move.before_usd))
}

function notable(facts: Facts, movers: Mover[]): Mover[] {
  const least = NOTABLE.ofLargest * sizeOf(movers[0] ?? facts)
  return movers.filter((mover) => isNotable(mover, facts) && sizeOf(mover) >= least).slice(0, MAX_PATHS)
}

function pathSentence(facts: Facts, path: Mover, index: number): string {
  const name = path.value ?? 'cost without a business path'
  const isPart = fell(path) === fell(facts) && sizeOf(path) <= sizeOf(facts)
  let lead = `${amountOf(path)} ${fell(path) ? 'less' : 'more'} went to ${name}`
  if (isPart && index === 0) lead = `${path.change_usd === facts.change_usd ? 'All' : amountOf(path)} of it is ${name}`
  const when = displayTiming(path)
  const state =
    path.ongoing && path.before_usd !== '0' && path.after_usd !== '0'
      ? `, and it ${facts.unfinished ? 'is still going on' : 'lasted to the end of the period'}`
      : ''
  return `${lead}: ${path.cause}${when && ` ${when}`}${state}.`
}

/** "from Tuesday 22 Sep, with prompt version v8", or '' when the move has no clear start. */
export function displayTiming({ since, since_hour, until, new_agent_version, new_prompt_version }: Timing): string {
  if (since === null) return ''
  const named = (day: string): string => dayjs(day).format('dddd D MMM')
  const start = named(since) + (since_hour === null ? '' : ` at about ${String(since_hour).padStart(2, '0')}:00`)
  const days = until === since ? `on ${start}` : `from ${start}${until ? ` to ${named(until)}` : ''}`
  const versions = [
    new_agent_version && `agent version ${new_agent_version}`,
    new_prompt_version && `prompt version ${new_prompt_version}`,
  ].filter(Boolean)
  return versions.length === 0 ? days : `${days}, with ${versions.join(' and ')}`
}

/** For a change that the named paths do not account for. */
function spreadSentence(facts: Facts, told: Mover[]): string {
  if (!isNotable(facts, facts)) return told.length === 0 && facts.change_usd !== '0' ? 'No path moved much.' : ''
  const toldChange = told.reduce((sum, path) => sum + Number(path.change_usd), 0)
  if (toldChange / Number(facts.change_usd) >= 0.6) return ''
  const [main] = facts.drivers.filter((driver) => fell(driver) === fell(facts)).sort((a, b) => sizeOf(b) - sizeOf(a))
  if (main === undefined) return ''
  return `The change is spread over many paths; its largest driver is ${DRIVER_TITLES[main.driver].toLowerCase()}, at ${amountOf(main)}.`
}

/** The dimension that was asked for; by default, a tenant that accounts for most of the change. */
function moverSentence(facts: Facts): string {
  const { by, movers, rankings } = facts
  const isAsked = by !== 'business_path'
  const [top] = notable(facts, isAsked ? movers : rankings.tenant)
  if (top === undefined) return ''
  const isAlone = top.before_usd === facts.before_usd && top.after_usd === facts.after_usd
  if (!isAsked && (isAlone || top.value === null || sizeOf(top) < sizeOf(facts) / 2)) return ''
  const dimension = isAsked ? by.replace(/^(?!tag\.)(\w+)_/, '$1 ') : 'tenant'
  const when = isTimeDimension(by) ? '' : displayTiming(top)
  const move = `${fell(top) ? 'down' : 'up'} ${amountOf(top)}${when && ` ${when}`}`
  return `By ${dimension}, ${top.value ?? UNATTRIBUTED} moved most: ${move}.`
}

function unpricedSentence({ unpriced_calls: { before, after } }: Facts): string {
  if (before + after === 0) return ''
  return `This leaves out ${plural(after, 'unpriced call')}, and ${displayCount(before)} in the period before.`
}
