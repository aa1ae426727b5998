import { isoTime } from '../../schema/calendar.ts'
import type { Sums } from '../../schema/measures.ts'
import type { Found, IdKind } from './find.ts'
import { isError, type RunStep, sumsOf, toolRunsOf } from './steps.ts'

export interface RunSummary extends Sums {
  id: string
  kind: IdKind
  /** The runs that its spans belong to. */
  runs: string[]
  traces: number
  session: string | null
  tenant: string | null
  business_type: string | null
  route: string | null
  start_time: string
  /** The settings', to show times in. */
  timezone: string
  duration_ms: number
  steps: number
  errors: number
}

export function summaryOf({ id, kind }: Found, steps: readonly RunStep[], timezone: string): RunSummary {
  const first = (label: 'session' | 'tenant' | 'business_type' | 'route'): string | null =>
    steps.find((step) => step[label] !== '')?.[label] ?? null
  const began = steps[0]?.start_ms ?? 0
  const runs = [...new Set(steps.map(({ run }) => run))]
  return {
    id,
    kind: runs.length === 1 && runs[0] === id ? 'run' : kind,
    runs,
    traces: new Set(steps.map(({ trace_id }) => trace_id)).size,
    session: first('session'),
    tenant: first('tenant'),
    business_type: first('business_type'),
    route: first('route'),
    start_time: isoTime(began),
    timezone,
    duration_ms: steps.reduce((end, step) => Math.max(end, step.start_ms + step.duration_ms), began) - began,
    steps: steps.filter((step) => step.outcome === 'billed' || step.outcome === 'refused' || toolRunsOf(step) > 0)
      .length,
    errors: steps.filter(isError).length,
    ...sumsOf(steps),
  }
}
