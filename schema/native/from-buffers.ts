import type { NativeBlock } from '../engine/engine.ts'
import { encodeString, varint } from './column.ts'

export interface TypedColumn {
  name: string
  type: string
}

/**
 * Whole Native blocks, from a result in the Buffers format. Native itself cannot be cut into blocks without decoding
 * every value. Buffers has the same column data, with its sizes in place of its names and types.
 */
export async function* blocksFromBuffers(
  pieces: AsyncIterable<Uint8Array>,
  columns: readonly TypedColumn[],
): AsyncIterable<NativeBlock> {
  const source = pieces[Symbol.asyncIterator]()
  let unread: Uint8Array = Buffer.alloc(0)
  const hasMore = async (): Promise<boolean> => {
    while (unread.length === 0) {
      const next = await source.next()
      if (next.done) return false
      unread = next.value
    }
    return true
  }
  const take = async (count: number): Promise<Uint8Array[]> => {
    const taken: Uint8Array[] = []
    for (let left = count; left > 0; ) {
      if (!(await hasMore())) throw new Error('The rows from ClickHouse were cut off')
      const part = unread.subarray(0, left)
      taken.push(part)
      unread = unread.subarray(part.length)
      left -= part.length
    }
    return taken
  }
  const number = async (): Promise<number> => Number(Buffer.concat(await take(8)).readBigUInt64LE())

  try {
    while (await hasMore()) {
      // A server that fails halfway writes its message in place of the next block.
      if ((await number()) !== columns.length) throw new Error('The rows from ClickHouse were cut off')
      const rows = await number()
      const parts = [[varint(columns.length), varint(rows)]]
      for (const { name, type } of columns)
        parts.push(encodeString(name), encodeString(type), await take(await number()))
      if (rows > 0) yield { rows, bytes: Buffer.concat(parts.flat()) }
    }
  } finally {
    await source.return?.()
  }
}
