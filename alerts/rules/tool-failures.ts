import { sql } from 'kysely'
import type { RateRule } from './rates.ts'

export const toolFailures: RateRule = {
  rule: 'tool_failures',
  counts: sql`source.tool_calls > 0 AND source.tool != ''`,
  isBad: sql`source.failed = 1`,
  subject: sql`source.tool`,
  summary: (tool, share) => `The tool ${tool} failed in ${share}`,
}
