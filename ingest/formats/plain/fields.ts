import { checkAttributeCount } from '../batch.ts'
import { isFailure, isObject, type JsonObject, readAttributes, textOf } from '../json-values.ts'
import type { Attributes, AttributeValue } from '../raw-span.ts'

export type Fields = Map<string, AttributeValue>

export const NO_RESOURCE: Attributes = { keys: [], values: [] }

/** The plain dialect's attributes, and the field names that stand for them. */
const SPELLINGS = {
  'llm.model': ['llm_model'],
  'llm.input_tokens': ['llm_input_tokens', 'input_tokens'],
  'llm.output_tokens': ['llm_output_tokens', 'output_tokens'],
  'llm.cache_read_tokens': ['llm_cache_read_tokens', 'cache_read_tokens'],
  'llm.cache_creation_tokens': ['llm_cache_creation_tokens', 'cache_creation_tokens'],
  'llm.prompt_hash': ['llm_prompt_hash', 'prompt_hash'],
  'llm.cost.usd': ['llm_cost_usd', 'estimated_cost_usd', 'cost_usd'],
  'tool.name': ['tool_name'],
  'tool.input': ['tool_input'],
  'tool.input_summary': ['tool_input_summary'],
  'tool.result_size_bytes': ['tool_result_size_bytes', 'tool_result_size'],
  'tool.result_summary': ['tool_result_summary'],
  'step.index': ['step_index'],
  'step.type': ['step_type'],
  'step.name': ['step_name'],
  'context.window_tokens': ['context_window_tokens', 'context_tokens'],
  'context.max_tokens': ['context_max_tokens'],
  'session.id': ['session_id'],
  'user.id': ['user_id'],
  'agent.id': ['agent_id'],
  'error.type': ['error_type'],
}
const KNOWN_NAMES = new Set(Object.values(SPELLINGS).flat())
const RENAMES = Object.entries(SPELLINGS)

/** Fields that describe the record or the logger, not the work. */
const PLUMBING = new Set(
  `trace_id traceId span_id spanId parent_span_id parentSpanId parent_id parentId name kind status error
  start_time startTime end_time endTime duration_ms tool_duration_ms llm_duration_ms timestamp @timestamp time ts
  level levelname severity logger message msg pid stack traceback exc_info`.split(/\s+/),
)

/** A record's `attributes`, then its other scalar fields, then its `metadata`, under the plain dialect's names. */
export function fieldsOf(record: JsonObject): Fields {
  const fields: Fields = new Map()
  const add = (name: string, value: AttributeValue | undefined): void => {
    if (value != null && !fields.has(name)) checkAttributeCount(fields.set(name, value).size)
  }
  const addAll = ({ keys, values }: Attributes): void => {
    for (const [index, key] of keys.entries()) add(key, values[index])
  }
  const rename = (name: string, attribute: string): void => {
    add(attribute, fields.get(name))
    fields.delete(name)
  }

  addAll(readAttributes(record.attributes))
  for (const [name, value] of Object.entries(record)) {
    if (PLUMBING.has(name)) continue
    if (typeof value !== 'object') add(name, value as AttributeValue)
    // A count that is a list or an object must reach validation, not vanish.
    else if (KNOWN_NAMES.has(name)) addAll(readAttributes({ [name]: value }))
  }
  if (isObject(record.metadata)) addAll(readAttributes(record.metadata))

  for (const [attribute, names] of RENAMES) for (const name of names) if (fields.has(name)) rename(name, attribute)
  // Without token counts, `model` may as well be a car's.
  if (fields.has('llm.input_tokens') || fields.has('llm.output_tokens')) rename('model', 'llm.model')
  add('error.type', errorType(record.error) || null)
  return fields
}

export function toAttributes(fields: Fields): Attributes {
  return { keys: [...fields.keys()], values: [...fields.values()] }
}

export function hasFailed(record: JsonObject): boolean {
  return record.error === true || errorType(record.error) !== '' || isFailure(record.status)
}

/** The end of a span that gives its duration instead. */
export function endAfter(startMs: number, durationMs: unknown): number {
  const duration = Number(textOf(durationMs))
  return Number.isFinite(duration) && duration > 0 ? startMs + Math.round(duration) : startMs
}

function errorType(error: unknown): string {
  if (!isObject(error)) return error ? textOf(error) : ''
  return textOf(error.type ?? error.name ?? error.code) || (error.message ? 'error' : '')
}
