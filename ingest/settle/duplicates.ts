import { append } from '../../config/multimap.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'
import { compareRichness, inTimeOrder, type Step, sameCounts } from './step.ts'

type Test = (a: Step, b: Step) => boolean

interface Timed {
  startMs: number
  endMs: number
}

/** Copies in different traces start at most this far apart, which bounds the search for them. */
export const STRAY_WINDOW_MS = MINUTE_MS
/** Keeps matching linear when thousands of identical calls run at once. */
const MAX_CANDIDATES = 64
const MAX_COPIES = 16

/** Records that two steps are one call, and bills the richer. */
export function markCopies(a: Step, b: Step): void {
  const [first, second] = [a.billed(), b.billed()]
  if (first === second) return
  if (a.outcome === 'wrapper' || b.outcome === 'wrapper') {
    // A copy of a span that sums several calls is a sum too.
    const [copy, wrapper] = a.outcome === 'wrapper' ? [second, first] : [first, second]
    copy.outcome = 'wrapper'
    copy.billedAs = wrapper
    return
  }
  const [winner, loser] = preferred(first, second) > 0 ? [first, second] : [second, first]
  loser.outcome = 'duplicate'
  loser.billedAs = winner
  winner.copies = [...(winner.copies ?? []), loser, ...(loser.copies ?? [])].slice(0, MAX_COPIES)
  loser.copies = null
}

function preferred(a: Step, b: Step): number {
  return compareRichness(a.usage, b.usage) || a.depth - b.depth || inTimeOrder(a, b)
}

export function markDuplicatesInTrace(steps: readonly Step[]): void {
  const calls = steps.filter((step) => step.outcome === 'billed').sort(inTimeOrder)
  if (!calls.some((call, index) => index > 0 && call.span.startMs <= (calls[index - 1] as Step).span.endMs)) return
  markDuplicates(calls, () => true)
  // Without counts or ids, only a close fit in time shows that a span is another record of a call.
  const uncounted: Test = (a, b) => (a.usage === null || b.usage === null) && overlap(a.span, b.span, Math.max)
  if (calls.some((call) => call.outcome === 'billed' && call.usage === null)) pairAcrossScopes(calls, uncounted)
}

export function markDuplicatesAcrossTraces(calls: Step[]): void {
  markDuplicates(
    calls.sort(inTimeOrder),
    (a, b) =>
      (a.stray || b.stray) &&
      a.span.traceId !== b.span.traceId &&
      a.labels.service === b.labels.service &&
      Math.abs(a.span.startMs - b.span.startMs) <= STRAY_WINDOW_MS,
  )
}

/** Whether two spans share at least half of the shorter, or with `Math.max` of the longer. */
export function overlap(a: Timed, b: Timed, choose: (a: number, b: number) => number = Math.min): boolean {
  const shared = Math.min(a.endMs, b.endMs) - Math.max(a.startMs, b.startMs)
  return 2 * shared >= choose(a.endMs - a.startMs, b.endMs - b.startMs)
}

function markDuplicates(calls: readonly Step[], allowed: Test): void {
  for (const sharing of groups(calls, (call) => responseIdOf(call) || null)) {
    for (const [index, call] of sharing.entries()) {
      const earlier = sharing.slice(Math.max(0, index - MAX_CANDIDATES), index)
      const copy = earlier.find((other) => allowed(call, other) && couldBeOneCall(call, other))
      if (copy !== undefined) markCopies(call, copy)
    }
  }
  const counted: Test = (a, b) => allowed(a, b) && a.usage !== null && b.usage !== null && sameCounts(a.usage, b.usage)
  for (const alike of groups(calls, (call) => call.usage?.output ?? null)) pairAcrossScopes(alike, counted)
}

/** Pairs calls one to one: each takes the nearest in time of those that its library has not recorded yet. */
function pairAcrossScopes(calls: readonly Step[], matches: Test): void {
  const waiting = new Map<string, Set<Step>>()
  for (const call of calls) {
    if (call.outcome !== 'billed') continue
    const scopes = scopesOf(call)
    let nearest: Step | undefined
    for (const [others, candidates] of waiting) {
      if (others.split('\n').some((scope) => scopes.includes(scope))) continue
      let tried = 0
      for (const other of candidates) {
        if (other.span.endMs < call.span.startMs) {
          candidates.delete(other)
          continue
        }
        const nearer = nearest === undefined || gap(call, other) < gap(call, nearest)
        if (nearer && matches(call, other) && sameRequest(call, other) && couldBeOneCall(call, other)) nearest = other
        if (++tried === MAX_CANDIDATES) break
      }
    }
    if (nearest !== undefined) {
      waiting.get(scopesOf(nearest).join('\n'))?.delete(nearest)
      markCopies(call, nearest)
    }
    const billed = call.billed()
    const key = scopesOf(billed).join('\n')
    waiting.set(key, (waiting.get(key) ?? new Set<Step>()).add(billed))
  }
}

function couldBeOneCall(a: Step, b: Step): boolean {
  return overlap(a.span, b.span) && agree(tenantOf(a), tenantOf(b)) && agree(responseIdOf(a), responseIdOf(b))
}

function sameRequest(a: Step, b: Step): boolean {
  // Some libraries cut a vendor or region prefix off the name.
  const [first, second] = [a.model?.sentName ?? '', b.model?.sentName ?? '']
  const sameModel = a.model?.name === b.model?.name || first.endsWith(second) || second.endsWith(first)
  return sameModel && a.labels.service === b.labels.service
}

function agree(a: string, b: string): boolean {
  return a === '' || b === '' || a === b
}

function gap({ span: a }: Step, { span: b }: Step): number {
  return Math.abs(a.startMs - b.startMs) + Math.abs(a.endMs - b.endMs)
}

/** What any record of the call says. */
function knownOf(step: Step, read: (record: Step) => string): string {
  const billed = step.billed()
  return read(billed) || (billed.copies?.map(read).find((value) => value !== '') ?? '')
}

export function responseIdOf(step: Step): string {
  return knownOf(step, (record) => record.span.responseId)
}

function tenantOf(step: Step): string {
  return knownOf(step, (record) => record.labels.tenant)
}

function scopesOf(call: Step): string[] {
  return [call, ...(call.copies ?? [])].map((record) => record.span.scope).sort()
}

/** The calls that share a key with another, in their given order. */
function groups(calls: readonly Step[], keyOf: (call: Step) => string | number | null): Step[][] {
  const byKey = new Map<string | number, Step[]>()
  for (const call of calls) {
    const key = keyOf(call)
    if (key !== null) append(byKey, key, call)
  }
  return [...byKey.values()].filter((group) => group.length > 1)
}
