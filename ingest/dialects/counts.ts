import { UserError } from '../../config/errors.ts'
import type { Usage, UsageParts } from '../../pricing/usage.ts'
import { textOf } from './values.ts'

export const ABSENT = -1
const MAX_COUNT = 1_000_000_000

/** Counts as a library or a provider wrote them, overlaps and all. */
export class Counts {
  input = ABSENT
  output = ABSENT
  total = ABSENT
  /** The input without the cache, where that is stated besides. */
  uncached = ABSENT
  cacheRead = ABSENT
  cacheWrite = ABSENT
  cacheWrite5m = ABSENT
  cacheWrite1h = ABSENT
  reasoning = ABSENT
  inputAudio = ABSENT
  inputImage = ABSENT
  cacheReadAudio = ABSENT
  cacheReadImage = ABSENT
  outputAudio = ABSENT
  outputImage = ABSENT
  webSearches = ABSENT
  fileSearches = ABSENT
}

export type CountField = keyof Counts

/** What a library is known to do. It decides only what the counts themselves leave open. */
export interface Convention {
  cacheOutside: boolean
  reasoningOutside: boolean
  /** What a total holds beyond every count that was recorded. */
  remainder: 'reasoning' | 'cacheRead' | null
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_COUNT
}

export function readCount(value: unknown, key: string): number {
  if (isCount(value)) return value
  if (value === null || value === undefined || value === '') return ABSENT
  const count = typeof value === 'string' && /^\s*\d+(\.0*)?\s*$/.test(value) ? Number(value) : value
  if (isCount(count)) return count
  const shown = textOf(value).slice(0, 40).toWellFormed() || 'a list or an object'
  throw new UserError(`${key} is ${shown}; send a whole number from 0 to 1,000,000,000`)
}

export function hasTokens(counts: Counts): boolean {
  return counts.input > 0 || counts.output > 0 || counts.cacheRead > 0 || counts.cacheWrite > 0
}

/** Disjoint token classes: by the counts' own evidence where there is any, else by the convention. */
export function toUsage(counts: Counts, convention: Convention): Usage | null {
  if (counts.input === ABSENT && counts.output === ABSENT && !hasTokens(counts)) return null
  const stated = Math.max(counts.input, 0)
  let output = Math.max(counts.output, 0)
  let read = Math.max(counts.cacheRead, 0)
  let reasoning = Math.max(counts.reasoning, 0)
  const write = Math.max(counts.cacheWrite, Math.max(counts.cacheWrite5m, 0) + Math.max(counts.cacheWrite1h, 0))
  const cached = read + write
  const gap = counts.total - stated - output

  let reasoningOutside = convention.reasoningOutside
  if (reasoning > output) reasoningOutside = true
  else if (gap === 0) reasoningOutside = false
  else if (gap === cached + reasoning) reasoningOutside = true
  // A gap that fits both the reasoning and the cache proves nothing about either.
  else if (cached !== reasoning && (gap === reasoning || gap === cached)) reasoningOutside = gap === reasoning
  const gapBeyondOutput = reasoningOutside ? gap - reasoning : gap

  let cacheOutside = convention.cacheOutside
  if (counts.uncached === stated || cached > stated) cacheOutside = true
  else if (counts.uncached === stated - cached) cacheOutside = false
  else if (gapBeyondOutput === cached) cacheOutside = true

  let input = cacheOutside ? stated : stated - cached
  if (reasoningOutside) output += reasoning
  const remainder = counts.total - input - cached - output
  if (remainder > 0) {
    if (counts.input === ABSENT) input = remainder
    else if (convention.remainder === 'reasoning' && reasoning === 0) {
      reasoning = remainder
      output += remainder
    } else if (convention.remainder === 'cacheRead' && counts.cacheRead === ABSENT) read = remainder
  }

  const usage: Usage = { input, cache_read: read, cache_write: write, output, parts: null }
  addParts(usage, counts, reasoning, cacheOutside)
  return usage
}

function addParts(usage: Usage, counts: Counts, reasoning: number, cacheOutside: boolean): void {
  const readAudio = addPart(usage, 'cache_read_audio', counts.cacheReadAudio, usage.cache_read)
  const readImage = addPart(usage, 'cache_read_image', counts.cacheReadImage, usage.cache_read - readAudio)
  const audio = addPart(usage, 'input_audio', counts.inputAudio - (cacheOutside ? 0 : readAudio), usage.input)
  addPart(usage, 'input_image', counts.inputImage - (cacheOutside ? 0 : readImage), usage.input - audio)
  addPart(usage, 'cache_write_1h', counts.cacheWrite1h, usage.cache_write)
  let outputLeft = usage.output
  outputLeft -= addPart(usage, 'output_audio', counts.outputAudio, outputLeft)
  outputLeft -= addPart(usage, 'output_image', counts.outputImage, outputLeft)
  addPart(usage, 'reasoning', reasoning, outputLeft)
  addPart(usage, 'web_search', counts.webSearches, MAX_COUNT)
  addPart(usage, 'file_search', counts.fileSearches, MAX_COUNT)
}

function addPart(usage: Usage, part: keyof UsageParts, count: number, limit: number): number {
  const share = Math.min(count, limit)
  if (share <= 0) return 0
  usage.parts ??= {}
  usage.parts[part] = share
  return share
}
