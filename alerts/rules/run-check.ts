import { type RawBuilder, sql } from 'kysely'
import type { Rule } from '../finding.ts'

/** A limit on whole runs. Its SQL aggregates the steps of one run, in a table that is aliased `source`. */
export interface RunCheck {
  rule: Rule
  /** Tells apart the checks of one rule. */
  scope: string
  value: RawBuilder<unknown>
  limit: RawBuilder<unknown>
  threshold: string
  subject: RawBuilder<string>
  summary(value: string, subject: string): string
  /** Whether a parent span that is still to come could clear the run. */
  dependsOnParents?(value: string): boolean
}

/** The business path that most of a run's steps are on. */
export const MAIN_PATH = sql<string>`topK(1)(source.business_path)[1]`

export function onPath(path: string): string {
  return path === '' ? '' : ` on ${path}`
}
