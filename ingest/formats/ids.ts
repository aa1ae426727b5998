import { Unreadable } from './batch.ts'
import { quote } from './json-values.ts'
import { MAX_ID_LENGTH } from './limits.ts'

const LOWER_HEX = /^0*[1-9a-f][0-9a-f]*$/
const ZEROS = /^0*$/
const PREFIXED_HEX = /^0x[0-9a-f]+$/
/** Sixteen or eight bytes. The padding tells them from hex and from names. */
const BASE64 = /^(?:[\w+/-]{22}==|[\w+/-]{11}=)$/

export function requireIds(traceId: string, spanId: string): void {
  if (traceId === '') throw new Unreadable('its trace id is missing or all zeros')
  if (spanId === '') throw new Unreadable('its span id is missing or all zeros')
}

/** An id of the plain formats, where any text or number will do. '' when absent. */
export function plainId(value: unknown): string {
  if (value == null) return ''
  if ((typeof value !== 'string' && typeof value !== 'number') || String(value).length > MAX_ID_LENGTH)
    throw new Unreadable(`the id ${quote(value)} is not text of at most ${MAX_ID_LENGTH} characters`)
  const id = String(value).trim().toLowerCase()
  const bare = PREFIXED_HEX.test(id) ? id.slice(2) : id
  // A tracer that counts its spans may start at 0; only OpenTelemetry's zeros mean "none".
  return bare.length >= 16 && ZEROS.test(bare) ? '' : bare
}

/** An id of OTLP JSON: hex, or the base64 that generic protobuf libraries write. '' when absent. */
export function otlpId(value: unknown): string {
  if (typeof value === 'string' && value.length <= 32 && LOWER_HEX.test(value)) return value
  const isBase64 = typeof value === 'string' && BASE64.test(value)
  const id = plainId(isBase64 ? Buffer.from(value, 'base64').toString('hex') : value)
  if (ZEROS.test(id)) return ''
  if (!LOWER_HEX.test(id)) throw new Unreadable(`the id ${quote(value)} is not hexadecimal`)
  return id
}
