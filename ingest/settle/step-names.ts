import { LRUCache } from 'lru-cache'
import type { SpanKind } from '../span.ts'
import type { Step } from './step.ts'

const STEP_TYPES: Record<SpanKind, string> = {
  call: 'llm_call',
  tool: 'tool_call',
  retrieval: 'retrieval',
  agent: 'agent',
  other: '',
}

/** A counter, or a word with enough digits in it to be an id. */
const ID =
  /(?<![\p{L}\p{N}])(?:\d+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=(?:[a-z]*\d){3})[a-z\d]+)(?![\p{L}\p{N}])/giu

const withoutIds = new LRUCache<string, string>({
  max: 10_000,
  memoMethod: (name) =>
    name
      .replace(ID, '')
      .replace(/([\s#:/_.-])[\s#:/_.-]+/g, '$1')
      .replace(/^[\s#:_.-]+|[\s#:/_.-]+$/g, ''),
})

export function stepNameOf({ labels, span }: Step): string {
  const named = labels.step || labels.libraryStep
  if (named !== '') return named
  return (span.kind === 'tool' && span.tool) || span.operation || withoutIds.memo(span.name)
}

export function stepTypeOf({ labels, span, outcome, usage }: Step): string {
  return labels.step_type || STEP_TYPES[outcome === 'billed' && usage !== null ? 'call' : span.kind]
}
