import { ABSENT, type CountField, Counts, readCount } from '../counts.ts'
import type { Dialect } from '../dialect.ts'
import type { Facts } from '../facts.ts'
import { addProviderUsage } from '../provider-usage.ts'
import { attribute, dig, isObject, type JsonObject, memoize, structured, textOf } from '../values.ts'

/** Langfuse's SDKs. */
export const langfuse: Dialect = {
  marks: /^langfuse\.observation\.(type|usage_details|cost_details)$/,
  fields: {
    statedKind: ['langfuse.observation.type'],
    responseModel: ['langfuse.observation.model.name', 'langfuse.observation.model'],
    tier: ['langfuse.observation.metadata.service_tier'],
    status: ['langfuse.observation.level'],
    firstTokenAt: ['langfuse.observation.completion_start_time'],
    prompt: ['langfuse.observation.input'],
    completion: ['langfuse.observation.output'],
  },
  metadataPrefixes: ['langfuse.trace.metadata.', 'langfuse.observation.metadata.'],
  metadataObjects: ['langfuse.trace.metadata', 'langfuse.observation.metadata'],
  renames: {
    'langfuse.session.id': 'session.id',
    'langfuse.user.id': 'user.id',
    langfuse_session_id: 'session.id',
    langfuse_user_id: 'user.id',
    'langfuse.environment': 'environment',
    'langfuse.release': 'release',
    'langfuse.observation.prompt.name': 'prompt.name',
    'langfuse.observation.prompt.version': 'prompt.version',
  },
  bookkeeping: /^langfuse\./,
  refine(facts, { name, attributes }) {
    if (facts.kind === 'agent') facts.agent ||= name
    const usage = structured(attribute(attributes, 'langfuse.observation.usage_details'))
    if (isObject(usage)) {
      if ('input' in usage || 'output' in usage) readBuckets(facts, usage)
      else addProviderUsage(facts, usage)
    }
    const cost = structured(attribute(attributes, 'langfuse.observation.cost_details'))
    facts.cost ??= textOf(dig(cost, 'total')) || null
  },
}

/** Each integration names its buckets in its own way. The first match counts. */
const BUCKETS: [pattern: RegExp, field: CountField | 'otherOutput'][] = [
  [/^input$/, 'input'],
  [/^output$/, 'output'],
  [/^total(_tokens)?$/, 'total'],
  [/1h/, 'cacheWrite1h'],
  [/5m/, 'cacheWrite5m'],
  [/cache.*(creation|write)/, 'cacheWrite'],
  [/cache/, 'cacheRead'],
  [/reasoning|thought/, 'reasoning'],
  [/^input.*audio/, 'inputAudio'],
  [/^input.*image/, 'inputImage'],
  [/^output.*audio/, 'outputAudio'],
  [/^output.*image/, 'outputImage'],
  [/web_search/, 'webSearches'],
  [/^output.*(prediction|text)/, 'otherOutput'],
]
const bucketOf = memoize((name) => BUCKETS.find(([pattern]) => pattern.test(name))?.[1] ?? '')

/** The buckets are meant to be disjoint, but some integrations overlap them, which a total of input + output shows. */
function readBuckets(facts: Facts, usage: JsonObject): void {
  const counts = new Counts()
  let otherOutput = 0
  for (const name in usage) {
    const field = bucketOf(name)
    if (field === 'otherOutput') otherOutput += Math.max(0, readCount(usage[name], name))
    else if (field !== '') counts[field] = Math.max(counts[field], readCount(usage[name], `usage_details.${name}`))
  }
  const disjoint = counts.total !== sum(counts.input, counts.output)
  facts.counts = counts
  facts.cacheOutside = disjoint && counts.total !== sum(counts.input, counts.output, counts.reasoning)
  facts.reasoningOutside = disjoint
  if (!disjoint) return
  const input = sum(counts.input, counts.inputAudio, counts.inputImage)
  const output = sum(counts.output, counts.outputAudio, counts.outputImage, otherOutput)
  if (counts.total !== ABSENT && counts.total < input + output) return
  counts.input = readCount(input, 'the sum of the input buckets')
  counts.output = readCount(output, 'the sum of the output buckets')
}

function sum(...counts: number[]): number {
  return counts.reduce((total, count) => total + Math.max(count, 0), 0)
}
