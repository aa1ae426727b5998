import type { RawSpan } from '../formats/raw-span.ts'
import type { CountField } from './counts.ts'
import type { Facts, TextField, ValueField } from './facts.ts'

/** The attributes that hold each field, best first. Between libraries, the order of `DIALECTS` decides. */
type Keys<Field extends string> = Partial<Record<Field, readonly string[]>>

/**
 * How one library writes spans. A span can mix libraries, so keys are understood wherever they appear;
 * only `refine` and `response` are limited to the spans that `scope` or `marks` match.
 */
export interface Dialect {
  scope?: RegExp
  /** Keys that give the library away, in attributes or in metadata. */
  marks?: RegExp
  fields?: Keys<TextField | ValueField>
  counts?: Keys<CountField>
  /** Keys of messages that are sent one to an attribute. */
  pieces?: { promptPieces: RegExp; completionPieces: RegExp }
  /** What the library puts before the keys of the application's metadata. */
  metadataPrefixes?: readonly string[]
  /** Attributes that hold all of the application's metadata as one object. */
  metadataObjects?: readonly string[]
  /** Fields that arrive inside metadata, whichever library carries it. */
  metadataFields?: Keys<TextField>
  /** The library's names for labels and tags. */
  renames?: Readonly<Record<string, string>>
  /** Keys that are of no use as tags. */
  bookkeeping?: RegExp
  /** Where a call keeps the provider's response, and the objects in it that can hold usage, an id or a tier. */
  response?: { key: string; bodies(payload: unknown): unknown[] }
  /** Whatever a table cannot say. */
  refine?(facts: Facts, raw: RawSpan): void
}
