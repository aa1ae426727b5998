import { checkAttributeCount, checkValueDepth, Unreadable } from './batch.ts'
import { MAX_EVENTS_PER_SPAN } from './limits.ts'
import type { Attributes, AttributeValue, RawEvent, RawSpan } from './raw-span.ts'

export type JsonObject = Record<string, unknown>

const QUOTED_LENGTH = 60
const INTEGER = /^-?\d+$/
const FAILURE = /^(?:2|(?:status_?code[_.])?error|failed|failure|timeout)$/i

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function objectOf(value: unknown, what: string): JsonObject {
  if (isObject(value)) return value
  throw new Unreadable(`${what} must be an object, not ${quote(value)}`)
}

/** An absent list is empty. */
export function listOf(value: unknown, what: string): unknown[] {
  if (Array.isArray(value)) return value
  if (value == null) return []
  throw new Unreadable(`${what} must be a list, not ${quote(value)}`)
}

export function textOf(value: unknown): string {
  if (typeof value === 'string') return value
  return typeof value === 'number' ? String(value) : ''
}

/** A value as a message shows it: short, and with control characters escaped. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return 'a list'
  if (isObject(value)) return 'an object'
  if (typeof value !== 'string') return String(value)
  return JSON.stringify(value.length > QUOTED_LENGTH ? `${value.slice(0, QUOTED_LENGTH)}…` : value)
}

/** Reads a status given as a code, a name, or an object that holds either. */
export function isFailure(status: unknown): boolean {
  const code = isObject(status) ? (status.code ?? status.status_code) : status
  return code === 2 || (typeof code === 'string' && FAILURE.test(code))
}

/** Reads OTLP's list of keys and typed values, or a plain object. */
export function readAttributes(source: unknown, depth = 0): Attributes {
  if (isObject(source)) {
    const keys = Object.keys(source)
    checkAttributeCount(keys.length)
    return { keys, values: keys.map((key) => plainValue(source[key], depth)) }
  }
  const entries = listOf(source, 'attributes')
  checkAttributeCount(entries.length)
  const keys = new Array<string>(entries.length)
  const values = new Array<AttributeValue>(entries.length)
  for (let index = 0; index < entries.length; index++) {
    const entry = objectOf(entries[index], 'an attribute')
    keys[index] = textOf(entry.key)
    values[index] = typedValue(entry.value, depth)
  }
  return { keys, values }
}

function plainValue(value: unknown, depth: number): AttributeValue {
  if (typeof value === 'object' && value !== null) {
    checkValueDepth(depth + 1)
    for (const item of Object.values(value)) plainValue(item, depth + 1)
  }
  return value as AttributeValue
}

function typedValue(value: unknown, depth: number): AttributeValue {
  if (!isObject(value)) return plainValue(value ?? null, depth)
  const text = value.stringValue ?? value.string_value
  if (text != null) return plainValue(text, depth)
  const integer = value.intValue ?? value.int_value
  if (integer != null) {
    const number = typeof integer === 'string' && INTEGER.test(integer) ? Number(integer) : Number.NaN
    return Number.isSafeInteger(number) ? number : plainValue(integer, depth)
  }
  const double = value.doubleValue ?? value.double_value
  if (double != null) return typeof double === 'string' ? Number(double) : plainValue(double, depth)

  const array = value.arrayValue ?? value.array_value
  const map = value.kvlistValue ?? value.kvlist_value
  if (array == null && map == null)
    return plainValue(value.boolValue ?? value.bool_value ?? value.bytesValue ?? value.bytes_value ?? null, depth)
  checkValueDepth(depth + 1)
  const items = listOf(objectOf(array ?? map, 'arrayValue or kvlistValue').values, 'values')
  return array != null ? items.map((item) => typedValue(item, depth + 1)) : toObject(readAttributes(items, depth + 1))
}

/** `fromEntries` defines its keys, so `__proto__` stays a key like any other. */
export function toObject({ keys, values }: Attributes): AttributeValue {
  return Object.fromEntries(keys.map((key, index) => [key, values[index] ?? null]))
}

export function lazyEvents(source: unknown, timeOf: (event: JsonObject) => number): RawSpan['events'] {
  if (!Array.isArray(source) || source.length === 0) return null
  return () =>
    source
      .slice(0, MAX_EVENTS_PER_SPAN)
      .filter(isObject)
      .map((record) => {
        const event: RawEvent = { name: textOf(record.name), timeMs: 0, attributes: { keys: [], values: [] } }
        try {
          event.attributes = readAttributes(record.attributes)
          event.timeMs = timeOf(record)
        } catch {
          // The span is already accepted, so a damaged event gives what could be read.
        }
        return event
      })
}
