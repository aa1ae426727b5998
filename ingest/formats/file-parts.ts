import { gunzip } from './gunzip.ts'
import { MIB } from './limits.ts'
import { isGzip, peek } from './peek.ts'

/** A stretch of a file's content, cut without regard to records. */
export interface FilePart {
  bytes: Uint8Array
  isLast: boolean
  /** On the last: a fault of the file's compression. */
  damage?: string | undefined
}

const GZIP_MARK_BYTES = 2
const PART_BYTES = MIB

/** Decompresses a file if it needs that. Only the last part can be small, and each has its bytes to itself. */
export async function* partsOf(bytes: AsyncIterable<Uint8Array>): AsyncIterable<FilePart> {
  let damage: string | undefined
  const onDamage = (cause: string): void => {
    damage = cause
  }
  const { head, chunks } = await peek(bytes, GZIP_MARK_BYTES)
  const held: Uint8Array[] = []
  let size = 0
  for await (const chunk of isGzip(head) ? gunzip(chunks, onDamage) : chunks) {
    held.push(chunk)
    size += chunk.length
    if (size < PART_BYTES) continue
    yield { bytes: Buffer.concat(held.splice(0)), isLast: false }
    size = 0
  }
  yield { bytes: Buffer.concat(held), isLast: true, damage }
}
