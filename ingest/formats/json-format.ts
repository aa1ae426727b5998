import { type Batch, causeOf } from './batch.ts'
import type { JsonObject } from './json-values.ts'

/** One shape of JSON record. */
export interface JsonFormat {
  recognises(record: JsonObject): boolean
  /** Adds the record's spans. Throws `Unreadable` when the record as a whole is bad. */
  read(record: JsonObject, line: number, batch: Batch): void
}

/** Reads each item of a list, so that a bad one is reported by its path and spares the others. */
export function readEach(
  items: unknown[],
  path: string,
  line: number,
  batch: Batch,
  read: (item: unknown, index: number) => void,
): void {
  for (let index = 0; index < items.length; index++) {
    try {
      read(items[index], index)
    } catch (thrown) {
      batch.reject(line, `${path}[${index}]: ${causeOf(thrown)}`)
    }
  }
}
