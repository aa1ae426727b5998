import { demoRuns } from '../../demo/company.ts'
import { spansOf } from '../../demo/spans.ts'

/** The demo's spans as of `now`, of only the runs whose start is wanted. All twelve weeks would take seconds. */
export function demoSpans(now: number, isWanted: (startMs: number) => boolean) {
  return [...demoRuns(now)].flatMap(({ run, instrumentation }) =>
    isWanted(run.agent.startMs) ? spansOf(run, instrumentation) : [],
  )
}
