import { type Attributes, type AttributeValue, LONG_TEXT_BYTES, LongText } from '../formats/raw-span.ts'
import type { Pairs } from '../span.ts'
import { type CountField, readCount } from './counts.ts'
import { Facts, type TextField, type ValueField } from './facts.ts'
import { type Meaning, type Meanings, SLOT_COUNT } from './meanings.ts'
import { holdsCredential } from './privacy.ts'
import { boundedName, isObject, structured, textOf } from './values.ts'

const MAX_TAGS = 32
const UNRANKED = 0xffff

/** The rank of the key that filled each field of the span being read. Reading is synchronous, so one array serves all. */
const ranks = new Uint16Array(SLOT_COUNT)
let tagCount = 0

function begin(): Facts {
  ranks.fill(UNRANKED)
  tagCount = 0
  return new Facts()
}

/** The one pass over a span's attributes. */
export function gather({ keys, values }: Attributes, meanings: Meanings): Facts {
  const facts = begin()
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string
    take(facts, key, values[index] ?? null, meanings.ofAttribute(key), meanings)
  }
  return facts
}

const resources = new WeakMap<Attributes, { meanings: Meanings; pairs: Pairs }>()

export function resourcePairs(resource: Attributes, meanings: Meanings): Pairs {
  const known = resources.get(resource)
  if (known?.meanings === meanings) return known.pairs
  const facts = begin()
  resource.keys.forEach((key, index) => {
    // A resource has no fields, so the agent that it names stays a label.
    const meaning = meanings.ofMetadata(key === 'gen_ai.agent.name' ? 'agent.name' : key)
    take(facts, key, resource.values[index] ?? null, meaning, meanings)
  })
  resources.set(resource, { meanings, pairs: facts.pairs })
  return facts.pairs
}

function take(facts: Facts, key: string, value: AttributeValue, meaning: Meaning, meanings: Meanings): void {
  if (value === null || value === '') return
  facts.dialects |= meaning.dialects
  if (meaning.keepAs !== '') keep(facts.pairs, meaning, value)
  switch (meaning.use) {
    case null:
      return
    case 'count': {
      const count = readCount(value, key)
      if (wins(meaning)) facts.counts[meaning.field as CountField] = count
      return
    }
    case 'text':
      if (wins(meaning)) facts[meaning.field as TextField] = textOf(value)
      return
    case 'value':
      if (wins(meaning)) facts[meaning.field as ValueField] = value
      return
    case 'piece': {
      const field = meaning.field as 'promptPieces' | 'completionPieces'
      facts[field] ??= []
      facts[field].push(value)
      return
    }
    case 'metadata': {
      const entries = structured(value)
      if (!isObject(entries)) return
      for (const name in entries)
        take(facts, name, entries[name] as AttributeValue, meanings.ofMetadata(name), meanings)
    }
  }
}

function wins({ slot, rank }: Meaning): boolean {
  if (rank >= (ranks[slot] as number)) return false
  ranks[slot] = rank
  return true
}

function keep(pairs: string[], meaning: Meaning, value: AttributeValue): void {
  if (!meaning.isLabel && (tagCount >= MAX_TAGS || value instanceof LongText)) return
  const text = textOf(value)
  if (text === '' || !(meaning.isLabel || isTagValue(text))) return
  const kept = boundedName(text)
  if (holdsCredential(kept)) return
  for (let index = 0; index < pairs.length; index += 2) {
    if (pairs[index] !== meaning.keepAs) continue
    if (meaning.isDirect) pairs[index + 1] = kept
    return
  }
  pairs.push(meaning.keepAs, kept)
  if (!meaning.isLabel) tagCount++
}

/** Short, by the same measure in text and binary formats, and not a serialised list or object. */
function isTagValue(text: string): boolean {
  if (text.startsWith('{') || text.startsWith('[') || text.length > LONG_TEXT_BYTES) return false
  return text.length * 3 <= LONG_TEXT_BYTES || Buffer.byteLength(text) <= LONG_TEXT_BYTES
}
