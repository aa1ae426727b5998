import { createHash } from 'node:crypto'
import JSON5 from 'json5'
import { type Attributes, type AttributeValue, LongText } from '../formats/raw-span.ts'

export type JsonObject = Record<string, unknown>

export const MAX_NAME_LENGTH = 256
const HASH_LENGTH = 16
const MAX_UINT32 = 0xffff_ffff

/** For the few keys that only one library asks about. */
export function attribute({ keys, values }: Attributes, key: string): AttributeValue | undefined {
  const index = keys.indexOf(key)
  return index < 0 ? undefined : values[index]
}

/** A scalar as text; '' for anything else. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value
  return typeof value === 'number' || typeof value === 'boolean' || value instanceof LongText ? value.toString() : ''
}

/** Well-formed and bounded. A cut name ends in a hash of the whole, so that two long names stay two. */
export function boundedName(text: string): string {
  if (text.length <= MAX_NAME_LENGTH) return text.toWellFormed()
  const whole = text.toWellFormed()
  const hash = createHash('sha256').update(whole).digest('hex').slice(0, HASH_LENGTH)
  return `${cut(whole, MAX_NAME_LENGTH - HASH_LENGTH - 1)}~${hash}`
}

export function cut(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff
  return text.slice(0, splitsPair ? length - 1 : length).toWellFormed()
}

/** A size or a time that is only displayed, so a bad one becomes 0 and does not cost the span. */
export function measure(value: unknown): number {
  const rounded = Math.round(typeof value === 'number' ? value : Number(textOf(value)))
  return rounded > 0 && rounded <= MAX_UINT32 ? rounded : 0
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LongText)
}

/** What lies at a path inside parsed JSON, if anything does. */
export function dig(root: unknown, ...path: (string | number)[]): unknown {
  let found = root
  for (const step of path) {
    if (typeof found !== 'object' || found === null) return undefined
    found = (found as JsonObject)[step]
  }
  return found
}

const PYTHON_DICT = /^[[{]+'/
const PYTHON_TOKEN = /'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|\b(?:None|True|False)\b/g
const PYTHON_CONSTANTS = new Map([
  ['None', 'null'],
  ['True', 'true'],
  ['False', 'false'],
])

/** JSON5 reads Python's strings, but slowly, so it gets only those with escapes or quotes in them. */
function pythonToJson(token: string): string {
  return (
    PYTHON_CONSTANTS.get(token) ??
    (/["\\]/.test(token) ? JSON.stringify(JSON5.parse(token)) : token.replaceAll("'", '"'))
  )
}

/** A structured value, or one written as JSON or as a Python repr. Exporters truncate long text, so bad text is no error. */
export function structured(value: unknown): unknown {
  if (typeof value !== 'string' && !(value instanceof LongText)) return value
  const text = value.toString()
  try {
    return JSON.parse(PYTHON_DICT.test(text) ? text.replace(PYTHON_TOKEN, pythonToJson) : text)
  } catch {
    return undefined
  }
}

const MEMO_ENTRIES = 10_000

/** For functions of keys, scopes and other words that repeat. An LRU's upkeep on each hit would cost more than it saves. */
export function memoize<T extends object | string | number>(compute: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>()
  return (word) => {
    let result = known.get(word)
    if (result !== undefined) return result
    result = compute(word)
    if (known.size >= MEMO_ENTRIES) known.clear()
    if (word.length <= MAX_NAME_LENGTH) known.set(word, result)
    return result
  }
}
