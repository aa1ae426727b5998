import { type Batch, checkAttributeCount, checkValueDepth } from './batch.ts'
import { toObject } from './json-values.ts'
import { type Attributes, type AttributeValue, LONG_TEXT_BYTES, LongText } from './raw-span.ts'
import { StringCache } from './string-cache.ts'
import type { Wire } from './wire.ts'

// A tag is the field's number times eight, plus its wire type.
const KEY = 0x0a
const VALUE = 0x12
const ENTRY = 0x0a
const STRING = 0x0a
const BOOL = 0x10
const INT = 0x18
const DOUBLE = 0x21
const ARRAY = 0x2a
const MAP = 0x32
const BYTES = 0x3a

// Apart, so that values that never repeat cannot evict the keys.
const keys = new StringCache()
export const texts = new StringCache()

/** Appends the `KeyValue` field at the cursor. */
export function readAttribute(wire: Wire, outerEnd: number, into: Attributes, batch: Batch, depth: number): void {
  const end = wire.fieldEnd(outerEnd)
  let key = ''
  let value: AttributeValue = null
  while (wire.at < end) {
    const tag = wire.varint(end)
    if (tag === KEY) key = wire.string(keys, end)
    else if (tag === VALUE) value = readValue(wire, end, batch, depth)
    else wire.skip(tag, end)
  }
  batch.countValues(1)
  into.keys.push(key)
  checkAttributeCount(into.values.push(value))
}

/** Appends the entries of a `Resource` or a `KeyValueList`, which share their layout. */
export function readAttributeList(wire: Wire, outerEnd: number, into: Attributes, batch: Batch, depth: number): void {
  const end = wire.fieldEnd(outerEnd)
  while (wire.at < end) {
    const tag = wire.varint(end)
    if (tag === ENTRY) readAttribute(wire, end, into, batch, depth)
    else wire.skip(tag, end)
  }
}

function readValue(wire: Wire, outerEnd: number, batch: Batch, depth: number): AttributeValue {
  const end = wire.fieldEnd(outerEnd)
  let value: AttributeValue = null
  while (wire.at < end) {
    const tag = wire.varint(end)
    if (tag === STRING) {
      const stop = wire.fieldEnd(end)
      const start = wire.at
      wire.at = stop
      value =
        stop - start > LONG_TEXT_BYTES
          ? new LongText(wire.body, start, stop)
          : texts.read(wire.body, wire.view, start, stop)
    } else if (tag === INT) value = wire.int64(end)
    else if (tag === DOUBLE) value = wire.view.getFloat64(wire.fixed(8, end), true)
    else if (tag === BOOL) value = wire.varint(end) !== 0
    else if (tag === ARRAY) value = readArray(wire, end, batch, depth + 1)
    else if (tag === MAP) value = readMap(wire, end, batch, depth + 1)
    else if (tag === BYTES) value = readBase64(wire, end)
    else wire.skip(tag, end)
  }
  return value
}

function readArray(wire: Wire, outerEnd: number, batch: Batch, depth: number): AttributeValue {
  checkValueDepth(depth)
  const end = wire.fieldEnd(outerEnd)
  const items: AttributeValue[] = []
  while (wire.at < end) {
    const tag = wire.varint(end)
    batch.countValues(1)
    if (tag === ENTRY) items.push(readValue(wire, end, batch, depth))
    else wire.skip(tag, end)
  }
  return items
}

function readMap(wire: Wire, end: number, batch: Batch, depth: number): AttributeValue {
  checkValueDepth(depth)
  const entries: Attributes = { keys: [], values: [] }
  readAttributeList(wire, end, entries, batch, depth)
  return toObject(entries)
}

function readBase64(wire: Wire, end: number): string {
  const stop = wire.fieldEnd(end)
  const text = wire.body.toString('base64', wire.at, stop)
  wire.at = stop
  return text
}
