import Big from 'big.js'
import { sql } from 'kysely'
import { displayPercent } from '../../text/words.ts'
import type { AlertSettings } from '../finding.ts'
import { onPath, type RunCheck } from './run-check.ts'

const STATED_TOKENS = sql`toUInt64OrZero(source.details['context_tokens'])`
const STATED_WINDOW = sql`toUInt64OrZero(source.details['context_max_tokens'])`
// The tokens of a span that sums several calls were never in one prompt.
const PROMPT = sql`if(source.summed_calls > 1, 0, source.input_tokens + source.cache_read_tokens + source.cache_write_tokens)`
const WINDOW = sql`if(${STATED_WINDOW} > 0, ${STATED_WINDOW}, source.context_window)`

/** What a span says of its own context wins over its token counts and the catalogue's window. */
const FILLED = sql`if(${WINDOW} = 0, 0, if(${STATED_TOKENS} > 0, ${STATED_TOKENS}, ${PROMPT}) / ${WINDOW})`

export function contextUse({ context_use: percent }: AlertSettings): RunCheck[] {
  if (percent === false) return []
  const threshold = new Big(percent).div(100).toFixed()
  return [
    {
      rule: 'context_use',
      scope: '',
      value: sql`round(max(${FILLED}), 7)`,
      limit: sql.val(Number(threshold)),
      threshold,
      subject: sql`argMax(source.business_path, ${FILLED})`,
      summary: (share, path) =>
        `A prompt${onPath(path)} filled ${displayPercent(Number(share))} of the context window; the limit is ${percent}%.`,
    },
  ]
}
