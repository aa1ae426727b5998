import { append } from '../../config/multimap.ts'
import { allEnded } from '../../config/promises.ts'
import { keyOf } from '../log/keys.ts'
import { MAX_JOINED_TRACES } from '../settle/runs.ts'
import { type SettleRules, settleTogether } from '../settle/settle.ts'
import type { Step } from '../settle/step.ts'
import type { Tree } from '../settle/tree.ts'
import type { Breather } from './breathe.ts'
import type { IndexNotes } from './index-notes.ts'
import type { StepRows } from './step-rows.ts'
import { clearMinutes, minuteOf, noteStrays } from './strays.ts'
import { namedRuns, type Traces } from './traces.ts'

export interface Round {
  notes: IndexNotes
  traces: Traces
  rules: SettleRules
  rows: StepRows
  breather: Breather
}

/**
 * Settles each trace by itself and encodes it at once, which is all that most traces need.
 * Returns the keys of the others, which share or may share a run or a call with another trace.
 */
export async function settleAlone(
  { notes, traces, rules, rows, breather }: Round,
  keys: Set<number>,
  minutes: Set<number>,
): Promise<Set<number>> {
  await notes.lookUp(keys)
  const clear = await clearMinutes(notes, minutes)
  const mayHaveCopy = (step: Step): boolean => step.outcome === 'billed' && (step.stray || !clear.has(minuteOf(step)))
  const entangled = new Set<number>()
  const memberships: { run: number; trace: number }[] = []
  const settle = async (some: readonly number[]): Promise<void> => {
    for (const key of some) {
      const trees = notes.of(key).every(({ relation }) => relation === 'batch') ? traces.settle(key) : null
      if (trees === null || trees.some(({ steps }) => steps.some(mayHaveCopy))) {
        entangled.add(key)
        continue
      }
      settleTogether(trees, rules, () => false)
      for (const tree of trees) {
        for (const run of namedRuns(tree)) memberships.push({ run: keyOf(run), trace: key })
        await rows.add(tree, breather)
      }
    }
  }
  const atHand: number[] = []
  const inLog: number[] = []
  for (const key of keys) (traces.isAtHand(key) ? atHand : inLog).push(key)
  await allEnded([traces.fetch(inLog), settle(atHand)])
  await settle(inLog)

  await notes.lookUp(memberships.map(({ run }) => run))
  for (const { run, trace } of memberships) {
    if (notes.of(run).every(({ relation, target }) => relation === 'member' && target === trace))
      notes.note(run, 'member', trace)
    else entangled.add(trace)
  }
  return entangled
}

/**
 * Settles traces together with every trace that shares a run or a call with them, and encodes them all.
 * Returns the keys of the runs that have too many traces for that.
 */
export async function settleEntangled(
  { notes, traces, rules, rows, breather }: Round,
  seeds: Set<number>,
  findCopies: (calls: Step[]) => Promise<Iterable<string>>,
): Promise<Set<number>> {
  const trees: Tree[] = []
  const members = new Map<number, number[]>()
  const visited = new Set<number>()
  for (let keys = seeds; keys.size > 0; ) {
    await traces.fetch(keys)
    const related = new Set<number>()
    const calls: Step[] = []
    for (const key of keys) {
      visited.add(key)
      const sprawling = notes.has(key, 'sprawling')
      for (const { relation, target } of notes.of(key)) {
        if (relation === 'link' || (relation === 'member' && !sprawling)) related.add(target)
      }
      for (const tree of traces.settle(key)) {
        trees.push(tree)
        for (const step of tree.steps) if (step.outcome === 'billed') calls.push(step)
        for (const run of namedRuns(tree).map(keyOf)) {
          related.add(run)
          append(members, run, key)
        }
        if (breather.due(tree.steps.length)) await breather.breathe()
      }
    }
    const clear = await clearMinutes(notes, new Set(calls.map(minuteOf)))
    const exposed = calls.filter((call) => call.stray || !clear.has(minuteOf(call)))
    noteStrays(notes, exposed)
    if (exposed.length > 0) for (const traceId of await findCopies(exposed)) related.add(keyOf(traceId))
    keys = new Set([...related].filter((key) => !visited.has(key)))
  }

  const sprawling = linkRuns(notes, members)
  settleTogether(trees, rules, (run) => sprawling.size > 0 && sprawling.has(keyOf(run)))
  for (const tree of trees) {
    linkCopies(notes, tree)
    await rows.add(tree, breather)
  }
  return sprawling
}

/** Returns the keys of the sprawling runs. */
function linkRuns(notes: IndexNotes, members: Map<number, number[]>): Set<number> {
  const sprawling = new Set<number>()
  for (const [run, traces] of members) {
    const known = notes.of(run).filter(({ relation }) => relation === 'member')
    if (
      notes.has(run, 'sprawling') ||
      new Set([...traces, ...known.map(({ target }) => target)]).size > MAX_JOINED_TRACES
    ) {
      sprawling.add(run)
      continue
    }
    for (const trace of traces) notes.note(run, 'member', trace)
    // If a late parent moves a trace to another run, the traces that it leaves behind need a new route.
    if (notes.of(run).length > 1) for (const trace of traces) notes.note(trace, 'link', run)
  }
  return sprawling
}

function linkCopies(notes: IndexNotes, { steps }: Tree): void {
  for (const { span, billedAs } of steps) {
    if (billedAs === null || billedAs.span.traceId === span.traceId) continue
    const [here, there] = [keyOf(span.traceId), keyOf(billedAs.span.traceId)]
    notes.note(here, 'link', there)
    notes.note(there, 'link', here)
  }
}
