import type { Dialect } from '../dialect.ts'
import { attribute, dig, textOf } from '../values.ts'

const PLUGIN_PROVIDERS = new Map([
  ['googleai', 'gcp.gemini'],
  ['vertexai', 'gcp.vertex_ai'],
])

/** Google's Genkit. All counts are in the output, and a flow stands for an agent. */
export const genkit: Dialect = {
  marks: /^genkit:(name|type)$/,
  fields: {
    statedKind: ['genkit:metadata:subtype'],
    status: ['genkit:state'],
    prompt: ['genkit:input'],
    completion: ['genkit:output'],
  },
  renames: { 'genkit:sessionId': 'session.id', 'genkit:metadata:sessionId': 'session.id' },
  bookkeeping: /^genkit[:/]/,
  response: { key: 'genkit:output', bodies: (output) => [output, dig(output, 'custom') ?? dig(output, 'raw')] },
  refine(facts, raw) {
    const name = textOf(attribute(raw.attributes, 'genkit:name')) || raw.name
    if (facts.kind === 'agent') facts.agent = name
    else if (facts.kind === 'tool') facts.tool = name
    else if (attribute(raw.attributes, 'genkit:type') === 'flowStep') facts.step = name
    else if (facts.kind === 'call') {
      const slash = name.indexOf('/')
      const plugin = name.slice(0, Math.max(slash, 0))
      facts.provider = PLUGIN_PROVIDERS.get(plugin) ?? plugin
      facts.requestModel = name.slice(slash + 1)
    }
  },
}
