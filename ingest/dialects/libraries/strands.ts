import { ABSENT } from '../counts.ts'
import type { Dialect } from '../dialect.ts'
import { setRole } from '../kind.ts'
import { providerApi } from '../provider-api.ts'
import { attribute, textOf } from '../values.ts'

/** AWS's Strands Agents. It names itself as the provider, so the model has to tell. */
export const strands: Dialect = {
  scope: /^strands/,
  bookkeeping: /^((agent|event)_loop\.|name$)/,
  refine(facts, { name, attributes }) {
    if (facts.provider === 'strands-agents') facts.provider = ''
    if (facts.agent === 'agent') facts.agent = ''
    if (name.endsWith('_loop_cycle')) {
      setRole(facts, 'agent_step')
      facts.numberStep(textOf(attribute(attributes, 'agent_loop.cycle_id')))
    }
    // Bedrock's total holds the cache, so there it shows whether the input does too.
    const api = providerApi(facts)
    facts.cacheOutside = api === 'anthropic' || (api === 'bedrock' && facts.counts.total === ABSENT)
  },
}
