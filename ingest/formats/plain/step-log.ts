import { hash } from 'node:crypto'
import { Unreadable } from '../batch.ts'
import { plainId } from '../ids.ts'
import type { JsonFormat } from '../json-format.ts'
import { isFailure, type JsonObject, textOf } from '../json-values.ts'
import { timeToMs } from '../times.ts'
import { endAfter, fieldsOf, hasFailed, NO_RESOURCE, toAttributes } from './fields.ts'

const STEP_FIELDS = ['step_index', 'step_type', 'event', 'llm_model', 'tool_name']
const LOG_FIELDS = ['level', 'levelname', 'severity', 'message', 'msg', 'event']
const TOKEN_COUNT = /(?:input|output|prompt|completion)_?tokens$/i
const LOG_PREFIX =
  /^\[?(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z-]*[\] ]|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)[\]: ])/

/** One line a step, from an application without tracing. Run, step index and event identify a line. */
export const stepLog: JsonFormat = {
  recognises: (record) =>
    record.llm_input_tokens != null ||
    record.llm_output_tokens != null ||
    (record.agent_run_id != null && STEP_FIELDS.some((field) => record[field] != null)),
  read(record, line, batch) {
    const run = textOf(record.agent_run_id).trim()
    const traceId = plainId(run)
    if (traceId === '') throw new Unreadable('the step has no agent_run_id')
    // The line's only time is taken as the start, so that its cost falls on the date that it shows.
    const startMs = timeToMs(record.timestamp ?? record['@timestamp'] ?? record.time ?? record.ts, 'timestamp')
    const event = textOf(record.event)
    const position = textOf(record.step_index).trim() || `at ${startMs}`

    const fields = fieldsOf(record)
    const toolFailed = isFailure(record.tool_result_status)
    if (toolFailed && !fields.has('error.type')) fields.set('error.type', textOf(record.tool_result_status))
    batch.add({
      traceId,
      spanId: hash('sha256', JSON.stringify([run, position, event])).slice(0, 16),
      parentId: '',
      name: textOf(record.step_name) || textOf(record.tool_name) || textOf(record.step_type) || event,
      startMs,
      endMs: endAfter(endAfter(startMs, record.llm_duration_ms), record.tool_duration_ms ?? record.duration_ms),
      failed: toolFailed || hasFailed(record),
      scope: '',
      resource: NO_RESOURCE,
      attributes: toAttributes(fields),
      events: null,
      line,
    })
  },
}

/** The other lines of an application's log. One that counts tokens is never passed over in silence. */
export function isOtherLogRecord(record: JsonObject): boolean {
  return LOG_FIELDS.some((field) => field in record) && !countsTokens(record)
}

/** Likewise for a line of plain text. */
export function isOtherLogText(text: string): boolean {
  return LOG_PREFIX.test(text) && !/[{}]|tokens/.test(text)
}

function countsTokens(record: object): boolean {
  return Object.entries(record).some(([key, value]) =>
    typeof value === 'object' ? value !== null && countsTokens(value) : TOKEN_COUNT.test(key),
  )
}
