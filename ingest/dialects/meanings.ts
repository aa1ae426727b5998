import { LABEL_KEYS } from '../settle/label-keys.ts'
import type { Dialect } from './dialect.ts'
import { TEXT_FIELDS } from './facts.ts'
import { DIALECTS } from './libraries/index.ts'
import { isCredentialKey, isTagKey } from './privacy.ts'
import { MAX_NAME_LENGTH, memoize } from './values.ts'

/** All that follows from an attribute's key alone. It is worked out once for each distinct key. */
export interface Meaning {
  /** A bit for each dialect that the key gives away. */
  dialects: number
  use: 'count' | 'text' | 'value' | 'piece' | 'metadata' | null
  field: string
  /** The field's place among all fields, and the key's among those of the field: the lowest rank wins. */
  slot: number
  rank: number
  /** The name that the attribute is kept under, or '' when it is dropped. */
  keepAs: string
  isLabel: boolean
  /** Kept under its own name, so it wins over metadata and renamed keys. */
  isDirect: boolean
}

/** What keys mean on a span, and in metadata or on a resource, where none of them is a count or a model. */
export interface Meanings {
  ofAttribute(key: string): Meaning
  ofMetadata(key: string): Meaning
}

type Target = Pick<Meaning, 'use' | 'field' | 'slot' | 'rank'>

const NO_TARGET: Target = { use: null, field: '', slot: 0, rank: 0 }
const slots = new Map<string, number>()
const attributeTargets = new Map<string, Target>()
const metadataTargets = new Map<string, Target>()

function register(targets: Map<string, Target>, table: Record<string, readonly string[]> = {}, use?: 'count'): void {
  for (const [field, keys] of Object.entries(table)) {
    const slot = slots.get(field) ?? slots.size
    slots.set(field, slot)
    const isText = (TEXT_FIELDS as readonly string[]).includes(field)
    for (const key of keys) {
      const rank = attributeTargets.size + metadataTargets.size
      if (!targets.has(key)) targets.set(key, { use: use ?? (isText ? 'text' : 'value'), field, slot, rank })
    }
  }
}

for (const dialect of DIALECTS) {
  register(attributeTargets, dialect.fields)
  register(attributeTargets, dialect.counts, 'count')
  for (const key of dialect.metadataObjects ?? []) attributeTargets.set(key, { ...NO_TARGET, use: 'metadata' })
}
for (const dialect of DIALECTS) register(metadataTargets, dialect.metadataFields)

export const SLOT_COUNT = slots.size
const BUILT_IN_LABELS = new Set<string>(Object.values(LABEL_KEYS).flat())
const RENAMES = new Map(DIALECTS.flatMap((dialect) => Object.entries(dialect.renames ?? {})))
const PREFIXES = DIALECTS.flatMap((dialect) => dialect.metadataPrefixes ?? [])

function dialectBits(matches: (dialect: Dialect) => boolean | undefined): number {
  return DIALECTS.reduce((bits, dialect, index) => (matches(dialect) ? bits | (1 << index) : bits), 0)
}

export const dialectsOfScope = memoize((scope) => dialectBits((dialect) => dialect.scope?.test(scope)))

function pieceTarget(key: string): Target | undefined {
  const pieces = DIALECTS.flatMap((dialect) => Object.entries(dialect.pieces ?? {}))
  const match = pieces.find(([, pattern]) => pattern.test(key))
  return match && { ...NO_TARGET, use: 'piece', field: match[0] }
}

function keptName(key: string, bare: string, target: Target, labelKeys: ReadonlySet<string>): string {
  if (key.length > MAX_NAME_LENGTH || isCredentialKey(bare)) return ''
  if (labelKeys.has(key)) return key
  if (labelKeys.has(bare) || BUILT_IN_LABELS.has(bare)) return bare
  const renamed = RENAMES.get(key) ?? RENAMES.get(bare)
  if (renamed !== undefined) return renamed
  if (target.use !== null || !isTagKey(bare)) return ''
  // A library's pattern covers its whole namespace, the prefix of the application's metadata included.
  return DIALECTS.some((dialect) => dialect.bookkeeping?.test(bare)) ? '' : bare
}

function meaningOf(key: string, inMetadata: boolean, labelKeys: ReadonlySet<string>): Meaning {
  const prefix = PREFIXES.find((candidate) => key.startsWith(candidate))
  const bare = key.slice(prefix?.length)
  const own = inMetadata ? undefined : (attributeTargets.get(key) ?? pieceTarget(key))
  const target = own ?? metadataTargets.get(bare) ?? NO_TARGET
  const keepAs = keptName(key, bare, target, labelKeys).toWellFormed()
  return {
    dialects: dialectBits(
      ({ marks }) => marks?.test(key) || (target !== own && target.use !== null && marks?.test(bare)),
    ),
    use: target.use,
    field: target.field,
    slot: target.slot,
    rank: target.rank,
    keepAs,
    isLabel: labelKeys.has(keepAs) || BUILT_IN_LABELS.has(keepAs),
    isDirect: !inMetadata && keepAs === key,
  }
}

const byLabelKeys = new WeakMap<ReadonlySet<string>, Meanings>()

/** Cached by the identity of `labelKeys`. */
export function meaningsFor(labelKeys: ReadonlySet<string>): Meanings {
  let meanings = byLabelKeys.get(labelKeys)
  if (meanings === undefined) {
    meanings = {
      ofAttribute: memoize((key) => meaningOf(key, false, labelKeys)),
      ofMetadata: memoize((key) => meaningOf(key, true, labelKeys)),
    }
    byLabelKeys.set(labelKeys, meanings)
  }
  return meanings
}
