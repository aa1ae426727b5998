import { messageOf, UserError } from '../../../config/errors.ts'
import { isObject, type JsonObject } from '../../../ingest/formats/json-values.ts'
import { unknownFormat } from '../formats/index.ts'
import { MAX_JSON_FIELDS } from '../limits.ts'
import type { Cell } from './row.ts'
import { type Cells, findHeader, type Table } from './table.ts'

interface Entry {
  fields: JsonObject
  place: string
}

/** A page of a provider's API, or a list of pages, as the table that its CSV would be. */
export function jsonTable(bytes: Buffer): Table {
  const entries = [parseJson(bytes)].flat().flatMap(entriesOf)
  const names = new Set<string>()
  for (const { fields } of entries) for (const name of Object.keys(fields)) names.add(name)
  const header = names.size > MAX_JSON_FIELDS ? undefined : findHeader([[...names]])
  if (header === undefined) throw unknownFormat()
  const { columns } = header
  function* rows(): Iterable<Cells> {
    for (const { fields, place } of entries) yield { cells: columns.names.map((name) => cellOf(fields[name])), place }
  }
  return { ...header, rows: rows(), favoursPoint: true }
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes))
  } catch (error) {
    throw new UserError(`The JSON is cut off or damaged (${messageOf(error)}). Save each page as it came, to a file.`)
  }
}

/** Each result with the fields of its bucket. A bucket without results stands for an idle day. */
function entriesOf(page: unknown, pageIndex: number): Entry[] {
  if (!isObject(page)) return []
  if (!Array.isArray(page.data)) return [{ fields: flatten(page), place: `Entry ${pageIndex + 1}` }]
  return page.data.filter(isObject).flatMap(({ results, ...bucket }, index) => {
    const shared = flatten(bucket)
    if (Object.keys(shared).length > MAX_JSON_FIELDS) throw unknownFormat()
    if (!Array.isArray(results) || results.length === 0) return [{ fields: shared, place: `data[${index}]` }]
    return results.filter(isObject).map((result, position) => ({
      fields: { ...shared, ...flatten(result) },
      place: `data[${index}].results[${position}]`,
    }))
  })
}

/** `{ amount: { value } }` as `amount_value`. */
function flatten(object: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(object).flatMap(([name, value]) =>
      isObject(value) ? Object.entries(value).map(([inner, each]) => [`${name}_${inner}`, each]) : [[name, value]],
    ),
  )
}

function cellOf(value: unknown): Cell {
  return typeof value === 'number' || typeof value === 'string' ? value : ''
}
