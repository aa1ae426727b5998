import type { Dialect } from '../dialect.ts'
import { attribute } from '../values.ts'

/** Claude Code. Its counts and tool names are those of the plain dialect. */
export const claudeCode: Dialect = {
  scope: /^com\.anthropic\.claude_code/,
  bookkeeping: /^(claude_code\.|interaction\.|new_context$|user\.email$)/,
  refine(facts, { attributes }) {
    if (String(attribute(attributes, 'success')) === 'false') facts.status = 'error'
  },
}
