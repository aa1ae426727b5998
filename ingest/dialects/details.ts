import { LRUCache } from 'lru-cache'
import type { AttributeValue, RawSpan } from '../formats/raw-span.ts'
import type { DetailKey } from '../span.ts'
import { contentText, hashOf } from './content.ts'
import type { Facts } from './facts.ts'
import { withoutCredentials } from './privacy.ts'
import { cut, dig, measure, memoize, structured, textOf } from './values.ts'

const SUMMARY_LENGTH = 200
const LIST_LENGTH = 1000

function add(details: string[], key: DetailKey, text: string, length = SUMMARY_LENGTH): void {
  // Redacted before the cut, which could leave too little of a credential to recognise.
  if (text !== '') details.push(key, cut(withoutCredentials(text.slice(0, 2 * length)), length))
}

export function detailsOf(facts: Facts): string[] {
  const details: string[] = []
  add(details, 'error_type', facts.errorType.includes(' ') ? errorClassIn(facts.errorType) : facts.errorType)
  add(details, 'exit_code', textOf(facts.exitCode))
  add(details, 'tool_input_summary', textOf(facts.toolInputSummary))
  add(details, 'tool_result_summary', textOf(facts.toolResultSummary))
  add(details, 'tools_available', namesIn(facts.toolsAvailable), LIST_LENGTH)
  add(details, 'tools_called', namesIn(facts.toolsCalled), LIST_LENGTH)
  add(details, 'delegated_to', namesIn(facts.delegatedTo), LIST_LENGTH)
  add(details, 'context_tokens', sizeText(facts.contextTokens))
  add(details, 'context_max_tokens', sizeText(facts.contextMaxTokens))
  return details
}

export function addToolInputHash(details: string[], { toolInput, toolInputSummary }: Facts): void {
  add(details, 'tool_input_hash', String(hashOf(toolInput ?? toolInputSummary) || ''))
}

export function addPreviews(details: string[], input: AttributeValue, output: AttributeValue): void {
  add(details, 'input_preview', contentText(input))
  add(details, 'output_preview', contentText(output))
}

/** Some applications give a whole message as the type, and a message can quote a prompt. */
function errorClassIn(message: string): string {
  return /^([\w.]+):/.exec(message)?.[1] ?? 'error'
}

function sizeText(value: AttributeValue): string {
  return value === null ? '' : String(measure(value) || '')
}

/** An agent sends the same tool definitions with every call. */
const namesByHash = new LRUCache<number, string>({ max: 1000 })

/** The names in a list of names or of tool definitions, whether it is an array, JSON or comma-separated. */
function namesIn(list: AttributeValue): string {
  if (list === null) return ''
  if (Array.isArray(list) && list.every((item) => typeof item === 'string' && !item.startsWith('{'))) return list.join()
  const hash = hashOf(list)
  let names = namesByHash.get(hash)
  if (names === undefined) {
    const text = textOf(list)
    const items = text === '' || /^\s*[[{]/.test(text) ? structured(list) : text.split(',')
    names = Array.isArray(items) ? cut(items.map(nameOf).filter(Boolean).join(), LIST_LENGTH) : ''
    namesByHash.set(hash, names)
  }
  return names
}

function nameOf(item: unknown): string {
  const text = textOf(item).trim()
  if (text !== '' && !text.startsWith('{')) return text
  const definition = structured(item)
  return textOf(dig(definition, 'name') ?? dig(definition, 'function', 'name'))
}

const FINISH_REASONS: [reason: string, synonyms: RegExp][] = [
  ['stop', /^(end_turn|stop_sequence|completed?|eos)$/],
  ['tool_calls', /^(tool|function)_(calls?|use)$/],
  ['length', /^(max_(output_)?tokens|model_length|model_context_window_exceeded)$/],
  [
    'content_filter',
    /^(content_filter(ed)?|safety|refusal|recitation|blocked|blocklist|prohibited_content|guardrail_intervened)$/,
  ],
  ['error', /^(failed|malformed_function_call)$/],
]

const normalReason = memoize((sent) => {
  // Lists also come as JSON text, and Python enums with their class name.
  const first = /[A-Za-z][\w.-]*/.exec(sent)?.[0] ?? ''
  const word = first
    .replace(/^\w+\./, '')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase()
  return FINISH_REASONS.find(([, synonyms]) => synonyms.test(word))?.[0] ?? word.slice(0, 40)
})

export function finishReasonOf({ finishReason }: Facts): string {
  return finishReason === null ? '' : normalReason(textOf(Array.isArray(finishReason) ? finishReason[0] : finishReason))
}

export function firstTokenMsOf(facts: Facts, { startMs, endMs }: RawSpan): number {
  if (facts.firstTokenMs !== null) return measure(facts.firstTokenMs)
  if (facts.firstTokenSeconds !== null) {
    const seconds = Number(textOf(facts.firstTokenSeconds))
    // Strands writes milliseconds under the key that means seconds; no first token comes long after the span's end.
    return measure(seconds * 1000 > endMs - startMs + 1000 ? seconds : seconds * 1000)
  }
  if (facts.firstTokenAt === null) return 0
  return measure(Date.parse(textOf(facts.firstTokenAt).replaceAll('"', '')) - startMs)
}
