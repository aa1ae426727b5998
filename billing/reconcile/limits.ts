import { UserError } from '../../config/errors.ts'
import { MIB } from '../../ingest/formats/limits.ts'
import { displayCount } from '../../text/words.ts'

/** A CSV file, after decompression. It is streamed. */
export const MAX_CSV_BYTES = 2048 * MIB
export const MAX_ROW_BYTES = MIB
/** JSON, or a workbook once unpacked. Either is held whole. */
export const MAX_DOCUMENT_BYTES = 32 * MIB
export const MAX_JSON_FIELDS = 200
/** Distinct pairs of day and model, which a comparison holds in memory. */
export const MAX_MODEL_DAYS = 100_000
export const MAX_NAME_LENGTH = 256

export function tooLarge(what: string, bytes: number, remedy: string): UserError {
  return new UserError(`${what} is over the limit of ${displayCount(bytes / MIB)} MiB. ${remedy}`, 'too_large')
}
