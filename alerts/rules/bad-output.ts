import { sql } from 'kysely'
import type { RateRule } from './rates.ts'

/** Such as OutputParserException, JSONDecodeError and AI_NoObjectGeneratedError. */
const UNREADABLE = '(?i)pars(e|ing)|json|malformed|NoObjectGenerated|InvalidTool'

export const badOutput: RateRule = {
  rule: 'bad_output',
  counts: sql`source.metered = 1 AND source.calls > 0`,
  isBad: sql`(source.finish_reason IN ('length', 'error') OR match(source.details['error_type'], ${sql.lit(UNREADABLE)}))`,
  subject: sql`if(source.agent != '', source.agent, source.model)`,
  summary: (agent, share) => `The output of ${agent || 'an unnamed model'} was truncated or malformed in ${share}`,
}
