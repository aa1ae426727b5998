import { sql } from 'kysely'
import { displayCount } from '../../text/words.ts'
import type { AlertSettings } from '../finding.ts'
import { MAIN_PATH, onPath, type RunCheck } from './run-check.ts'

export function stepsPerRun({ steps_per_run: limit }: AlertSettings): RunCheck[] {
  if (limit === false) return []
  return [
    {
      rule: 'steps_per_run',
      scope: '',
      value: sql`countIf(source.outcome IN ('billed', 'refused') OR source.tool_calls > 0 OR source.kind = 'retrieval')`,
      limit: sql.val(limit),
      threshold: String(limit),
      subject: MAIN_PATH,
      summary: (steps, path) =>
        `A run reached ${displayCount(Number(steps))} steps${onPath(path)}; the limit is ${displayCount(limit)}.`,
    },
  ]
}
