import type { RawSpan } from '../../formats/raw-span.ts'
import type { Dialect } from '../dialect.ts'
import type { Facts } from '../facts.ts'
import { setRole } from '../kind.ts'
import { attribute, textOf } from '../values.ts'
import { langChainBodies } from './langchain.ts'

const count = (...names: string[]): string[] => names.map((name) => `llm.token_count.${name}`)

/** Arize's OpenInference, for every client and framework that it instruments. */
export const openInference: Dialect = {
  marks: /^openinference\.span\.kind$/,
  fields: {
    requestModel: ['llm.request.model_name'],
    responseModel: ['llm.response.model_name', 'llm.model_name', 'embedding.model_name'],
    provider: ['llm.provider', 'llm.system'],
    cost: ['llm.cost.total'],
    finishReason: ['llm.finish_reason', 'llm.stop_reason'],
    prompt: ['input.value'],
    completion: ['output.value'],
  },
  counts: {
    input: count('prompt'),
    output: count('completion'),
    total: count('total'),
    cacheRead: count('prompt_details.cache_read', 'prompt_details.cache_input'),
    cacheWrite: count('prompt_details.cache_write'),
    reasoning: count('completion_details.reasoning'),
    inputAudio: count('prompt_details.audio'),
    inputImage: count('prompt_details.image'),
    outputAudio: count('completion_details.audio'),
    outputImage: count('completion_details.image'),
  },
  pieces: {
    promptPieces: /^llm\.input_messages\..*\.(content|text|arguments)$/,
    completionPieces: /^llm\.output_messages\..*\.(content|text|arguments)$/,
  },
  metadataObjects: ['metadata'],
  bookkeeping: /^(openinference|llm|embedding|retrieval|reranker|graph|tool|input|output)\./,
  response: { key: 'output.value', bodies: (output) => langChainBodies(output) ?? [output] },
  refine(facts, raw) {
    if (facts.kind === null) setRole(facts, textOf(attribute(raw.attributes, 'openinference.span.kind')))
    if (facts.kind === 'agent') {
      facts.agent ||= textOf(attribute(raw.attributes, 'agent.name')) || raw.name.replace(/^invoke_agent /, '')
    }
    if (facts.kind === 'call' && (raw.scope.endsWith('bedrock') || raw.name.startsWith('bedrock.'))) {
      facts.cacheOutside = true
      restoreBedrockId(facts, raw)
    }
  },
}

/** The instrumentation cuts the vendor and the region off a model id, and both decide the price. */
function restoreBedrockId(facts: Facts, { attributes }: RawSpan): void {
  const name = facts.responseModel
  const requested = /"modelId": ?"([^"]+)"/.exec(textOf(facts.prompt))?.[1]
  const vendor = textOf(attribute(attributes, 'llm.system'))
  if (requested?.includes(name)) facts.requestModel = requested
  else if (name !== '' && vendor !== '' && !/\.|^arn:/.test(name)) facts.requestModel = `${vendor}.${name}`
  else return
  facts.responseModel = ''
}
