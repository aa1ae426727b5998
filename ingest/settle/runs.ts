import { PATH_SEPARATOR } from './labels.ts'
import { inTimeOrder, type Step } from './step.ts'
import { stepNameOf } from './step-names.ts'

/** Each new trace of a run settles the others again, so a run beyond this size has a route for each trace. */
export const MAX_JOINED_TRACES = 32
const MAX_ROUTE_STEPS = 12

/** The steps of one run, a list for each of its traces. */
export type RunParts = Step[][]

/** Gives a run's steps their route, and notes whether the run crosses days. */
export function markRun(parts: RunParts, sprawling: boolean, dayOf: (epochMs: number) => string): void {
  const apart = sprawling || parts.length > MAX_JOINED_TRACES
  for (const steps of apart || parts.length === 1 ? parts : [parts.flat()]) {
    const route = routeOf(steps)
    const firstDay = dayOf((steps[0] as Step).span.startMs)
    const longRun = apart || steps.some((step) => dayOf(step.span.startMs) !== firstDay)
    for (const step of steps) {
      step.route = route
      step.longRun = longRun
    }
  }
}

function routeOf(steps: readonly Step[]): string {
  const names: string[] = []
  for (const step of steps.filter(isOnRoute).sort(inTimeOrder)) {
    const name = stepNameOf(step)
    if (name === '' || name === names.at(-1)) continue
    if (names.length === MAX_ROUTE_STEPS) {
      names.push('…')
      break
    }
    names.push(name)
  }
  return names.join(PATH_SEPARATOR)
}

function isOnRoute({ outcome, toolCalls, span, labels, parent }: Step): boolean {
  if (outcome !== '') return outcome === 'billed'
  return toolCalls > 0 || span.kind === 'retrieval' || (labels.step !== '' && labels.step !== parent?.labels.step)
}
