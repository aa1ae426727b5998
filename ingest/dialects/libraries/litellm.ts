import { Counts } from '../counts.ts'
import type { Dialect } from '../dialect.ts'
import { attribute, dig, structured, textOf } from '../values.ts'

/** LiteLLM's OpenTelemetry callback. Cache counts and labels are in Python reprs. */
export const liteLlm: Dialect = {
  scope: /^litellm/,
  marks: /^metadata\.usage_object$/,
  fields: { cost: ['gen_ai.cost.total_cost'] },
  metadataObjects: ['metadata.requester_metadata', 'metadata.spend_logs_metadata'],
  renames: {
    'metadata.user_api_key_end_user_id': 'user.id',
    'metadata.user_api_key_team_alias': 'team',
  },
  bookkeeping: /^(litellm\.|requester_|user_agent$|user_api_key_(?!alias|(team|org|project|user)_id)|cold_storage_)/,
  response: { key: 'metadata.usage_object', bodies: (usage) => [{ usage }] },
  refine(facts, { name, attributes }) {
    if (name === 'raw_gen_ai_request') {
      // The same call again, as the provider saw it.
      facts.kind = 'other'
      facts.operation = ''
      facts.counts = new Counts()
    } else {
      facts.endpoint ??= textOf(dig(structured(attribute(attributes, 'hidden_params')), 'api_base')) || null
    }
  },
}
