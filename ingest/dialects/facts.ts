import type { AttributeValue } from '../formats/raw-span.ts'
import type { SpanKind } from '../span.ts'
import { type Convention, Counts } from './counts.ts'

export const TEXT_FIELDS = [
  'statedKind',
  'requestModel',
  'responseModel',
  'provider',
  'responseId',
  'tier',
  'requestTier',
  'agent',
  'graphAgent',
  'graphPath',
  'step',
  'tool',
  'status',
  'errorType',
] as const
export type TextField = (typeof TEXT_FIELDS)[number]

/** Fields that are left as sent, since most spans never need them decoded. */
export type ValueField = {
  [Field in keyof Facts]: AttributeValue extends Facts[Field] ? Field : never
}[keyof Facts]

/** All that one span's attributes say, under library-neutral names. Dialects fill it; `readSpan` draws the conclusions. */
export class Facts implements Convention, Record<TextField, string> {
  /** One bit for each dialect that the span shows signs of. */
  dialects = 0
  /** The library's own word for what the span is. */
  statedKind = ''
  /** `null` while nothing says. */
  kind: SpanKind | null = null
  operation = ''
  /** A hand-written step, which can call a model and run a tool at once. */
  isPlainStep = false

  requestModel = ''
  responseModel = ''
  provider = ''
  responseId = ''
  tier = ''
  requestTier = ''
  endpoint: AttributeValue = null
  cost: AttributeValue = null

  counts = new Counts()
  cacheOutside = false
  reasoningOutside = false
  remainder: Convention['remainder'] = null

  agent = ''
  /** A graph's agent name, which nested graphs can inherit wrongly, and the span's place among those graphs. */
  graphAgent = ''
  graphPath = ''
  step = ''
  tool = ''
  status = ''
  errorType = ''
  cycles: AttributeValue = null
  toolCalls: AttributeValue = null
  finishReason: AttributeValue = null
  firstTokenMs: AttributeValue = null
  firstTokenSeconds: AttributeValue = null
  firstTokenAt: AttributeValue = null

  /** A prompt, or the input of whatever the span is. */
  prompt: AttributeValue = null
  completion: AttributeValue = null
  promptHash: AttributeValue = null
  toolInput: AttributeValue = null
  toolResult: AttributeValue = null
  toolResultBytes: AttributeValue = null
  /** Messages that were sent one to an attribute. */
  promptPieces: AttributeValue[] | null = null
  completionPieces: AttributeValue[] | null = null

  exitCode: AttributeValue = null
  toolInputSummary: AttributeValue = null
  toolResultSummary: AttributeValue = null
  toolsAvailable: AttributeValue = null
  toolsCalled: AttributeValue = null
  delegatedTo: AttributeValue = null
  contextTokens: AttributeValue = null
  contextMaxTokens: AttributeValue = null

  /** Key, value, key, value: the labels and tags. */
  pairs: string[] = []

  /** Takes the number that a name such as `step 2` ends in as the step's index, unless the application gave one. */
  numberStep(name: string): void {
    const index = /\d{1,9}$/.exec(name)?.[0]
    if (index !== undefined && !this.pairs.includes('step.index')) this.pairs.push('step.index', index)
  }
}
