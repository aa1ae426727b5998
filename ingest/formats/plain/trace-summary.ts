import { plainId } from '../ids.ts'
import { type JsonFormat, readEach } from '../json-format.ts'
import { listOf, objectOf } from '../json-values.ts'
import { type Fields, fieldsOf, toAttributes } from './fields.ts'
import { toSpan } from './flat-span.ts'

const COUNTS = ['llm.input_tokens', 'llm.output_tokens', 'llm.cache_read_tokens', 'llm.cache_creation_tokens']
const COST = 'llm.cost.usd'

/** One record a trace: its labels and totals at the top, its spans in a list. */
export const traceSummary: JsonFormat = {
  recognises: (record) => 'spans_detail' in record || ('trace_id' in record && Array.isArray(record.spans)),
  read(record, line, batch) {
    const labels = fieldsOf(record)
    for (const key of labels.keys())
      if (key.startsWith('total_') || key === COST || COUNTS.includes(key)) labels.delete(key)
    const resource = toAttributes(labels)
    const traceId = plainId(record.trace_id)

    const list = 'spans_detail' in record ? 'spans_detail' : 'spans'
    readEach(listOf(record[list], list), list, line, batch, (item) => {
      const span = objectOf(item, 'a span')
      const spanId = plainId(span.span_id)
      batch.add(toSpan(span, { traceId, spanId, resource, line }, withoutEmptyUsage(fieldsOf(span))))
    })
  },
}

/** Such a tracer writes zeros on every span, model call or not. */
function withoutEmptyUsage(fields: Fields): Fields {
  const isZero = (key: string): boolean => {
    const value = fields.get(key) ?? 0
    return typeof value !== 'object' && Number(value) === 0
  }
  if (!fields.get('llm.model') && COUNTS.every(isZero)) for (const key of COUNTS) fields.delete(key)
  if (isZero(COST)) fields.delete(COST)
  return fields
}
