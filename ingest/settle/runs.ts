import { PATH_SEPARATOR } from '../../config/dimensions.ts'
import { append } from '../../config/multimap.ts'
import { inTimeOrder, type Step } from './step.ts'
import { stepNameOf } from './step-names.ts'

/** Each new trace of a run settles the others again, so a run beyond this size has a route for each trace. */
export const MAX_JOINED_TRACES = 32
const MAX_ROUTE_STEPS = 12

/** The steps of one run, a list for each of its traces. */
export type RunParts = Step[][]

/** Gives a run's steps their route, and notes whether the run crosses days. */
export function markRun(parts: RunParts, sprawling: boolean, dayOf: (epochMs: number) => number): void {
  const apart = sprawling || parts.length > MAX_JOINED_TRACES
  for (const steps of apart || parts.length === 1 ? parts : [parts.flat()]) {
    for (const own of byTenant(steps)) {
      const route = routeOf(own)
      for (const step of own) step.route = route
    }
    const firstDay = dayOf((steps[0] as Step).span.startMs)
    const longRun = apart || steps.some((step) => dayOf(step.span.startMs) !== firstDay)
    for (const step of steps) step.longRun = longRun
  }
}

/** Two tenants can use one run id, and a viewer of one must not read the other's step names. */
function byTenant(steps: Step[]): Iterable<Step[]> {
  const tenant = steps.find(({ labels }) => labels.tenant !== '')?.labels.tenant
  if (steps.every(({ labels }) => labels.tenant === '' || labels.tenant === tenant)) return [steps]
  const tenants = new Map<string, Step[]>()
  for (const step of steps) append(tenants, step.labels.tenant, step)
  return tenants.values()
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
