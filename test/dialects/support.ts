import { createReadStream, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readSpan } from '../../ingest/dialects/read-span.ts'
import type { AttributeValue, RawSpan } from '../../ingest/formats/raw-span.ts'
import type { Span } from '../../ingest/span.ts'
import { readSpanFile } from '../support/span-file.ts'

const CASES = join(import.meta.dirname, '../fixtures/cases')
export const OPTIONS = { previews: false, labelKeys: new Set<string>() }
export const START = Date.UTC(2026, 8, 15)

export const CASE_NAMES = readdirSync(CASES).flatMap((group) =>
  readdirSync(join(CASES, group)).map((name) => `${group}/${name}`),
)

export function expectedOf(name: string) {
  return JSON.parse(readFileSync(join(CASES, name, 'expected.json'), 'utf8'))
}

export async function rawCase(name: string): Promise<RawSpan[]> {
  const spans: RawSpan[] = []
  for (const file of readdirSync(join(CASES, name)).sort()) {
    if (file === 'expected.json') continue
    for await (const decoded of readSpanFile(createReadStream(join(CASES, name, file)))) spans.push(...decoded.spans)
  }
  return spans
}

export async function readCase(name: string): Promise<Span[]> {
  return (await rawCase(name)).map((raw) => readSpan(raw, OPTIONS))
}

export function attributesOf(values: Record<string, AttributeValue>) {
  return { keys: Object.keys(values), values: Object.values(values) }
}

export function read(values: Record<string, AttributeValue>, rest: Partial<RawSpan> = {}, options = OPTIONS): Span {
  const ids = { traceId: 't', spanId: 's', parentId: '', name: 'span', scope: 'app', line: 0 }
  const times = { startMs: START, endMs: START + 2000, failed: false, events: null }
  return readSpan({ ...ids, ...times, resource: attributesOf({}), attributes: attributesOf(values), ...rest }, options)
}

export function entries(pairs: readonly string[]): Record<string, string> {
  return Object.fromEntries(pairs.flatMap((key, index) => (index % 2 === 0 ? [[key, pairs[index + 1]]] : [])))
}

/** Uncached input, cache read, cache write, output. */
export function classes({ usage }: Span): number[] | null {
  return usage && [usage.input, usage.cache_read, usage.cache_write, usage.output]
}
