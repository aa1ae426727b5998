import { messageOf } from '../../config/errors.ts'
import { type Batch, causeOf, Unreadable } from './batch.ts'
import type { JsonFormat } from './json-format.ts'
import { type JsonObject, quote } from './json-values.ts'
import { otlpRequest, otlpResourceSpans } from './otlp-json.ts'
import { flatSpan } from './plain/flat-span.ts'
import { isOtherLogRecord, stepLog } from './plain/step-log.ts'
import { traceSummary } from './plain/trace-summary.ts'

const FORMATS: JsonFormat[] = [otlpRequest, otlpResourceSpans, traceSummary, flatSpan, stepLog]

/** A quote after a word character always closes a string, so this never matches inside one. */
const ODD_NUMBER = /(\w"\s*:\s*)(-?[1-9]\d{15,}|NaN|-?Infinity)(?=\s*[,}])/g

/** Decodes one JSON object, of any known format, that starts on `line`. */
export function decodeJsonRecord(text: string, hasOddNumber: boolean, line: number, batch: Batch): void {
  let record: JsonObject
  try {
    record = JSON.parse(hasOddNumber ? text.replace(ODD_NUMBER, quoteIfInexact) : text)
  } catch (error) {
    batch.reject(line, syntaxCause(text, line, error))
    return
  }
  try {
    const format = FORMATS.find((candidate) => candidate.recognises(record))
    if (format || Object.keys(record).length === 0) batch.recognised = true
    else if (isOtherLogRecord(record)) batch.hasLogLines = true
    else throw unknownShape(record)
    format?.read(record, line, batch)
  } catch (thrown) {
    batch.reject(line, causeOf(thrown))
  }
}

function quoteIfInexact(whole: string, key: string, digits: string): string {
  return Number.isSafeInteger(Number(digits)) ? whole : `${key}"${digits}"`
}

/** V8's message can quote the text, which may be a prompt, so only its reason and place are kept. */
function syntaxCause(text: string, line: number, error: unknown): string {
  const message = messageOf(error)
  const reason = message.replace(/(?: in JSON)? at position.*|, (?:\.\.\.)?".*/s, '').replace(/\p{Cc}/gu, '?')
  const position = Number(/at position (\d+)/.exec(message)?.[1] ?? 0)
  const linesBefore = text.slice(0, position).match(/\n/g)?.length
  return `invalid JSON${linesBefore ? ` near line ${line + linesBefore}` : ''}: ${reason}`
}

function unknownShape(record: JsonObject): Unreadable {
  if ('resourceLogs' in record || 'resourceMetrics' in record)
    return new Unreadable('this is OTLP logs or metrics, and only traces are read')
  const keys = Object.keys(record).slice(0, 5).map(quote).join(', ')
  return new Unreadable(
    `a record with the keys ${keys} is in no known format. Expected a list of resourceSpans (OTLP), span_id and start_time (a span), agent_run_id and step_index (a step), or spans_detail (a trace)`,
  )
}
